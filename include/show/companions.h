/* The files of a folder that are no slides: what systems keep for themselves, and what cameras and
 * phones save beside a photograph. All go by names alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Hidden files, sidecars, downloads under way, waste baskets, snapshots and thumbnails. */
bool file_is_junk(const char *name);

/* The photographs among the names of one folder. */
GHashTable *companions_index(const GPtrArray *names);
/* Whether it is the RAW file or the Live Photo clip of one of them. */
bool companions_has(GHashTable *photos, const char *name);
