/* The files of a folder that are no slides: what systems keep for themselves, and what cameras and
 * phones save beside a photograph. They are known by their names. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Hidden files, sidecars, downloads under way, waste baskets, snapshots and thumbnails. */
bool file_is_junk(const char *name);

/* The clip of a Live Photo lasts about three seconds. */
#define LIVE_CLIP_MAX_SECONDS 5

enum companion { COMPANION_NO, COMPANION_IF_SHORT, COMPANION_YES };

struct companions;

/* From the names of one folder. */
struct companions *companions_create(const GPtrArray *names);
void companions_destroy(struct companions *companions);
typedef struct companions Companions;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Companions, companions_destroy)

/* Whether it is the RAW file or the Live Photo clip of a photograph among them. */
enum companion companions_judge(const struct companions *companions, const char *name);
