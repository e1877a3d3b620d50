/* A list of slides as the disk has them now: folders listed, maps paired and PDFs split into pages.
 * Immutable and reference-counted. */
#pragma once

#include "show/entry.h"

/* Calls `need` for everything that playlist_build and overlays_summary will list. */
void playlist_find_needs(const struct show *show,
                         void (*need)(void *data, const char *path, enum listing_mode mode),
                         void *data);

struct playlist *playlist_build(struct show *show, const struct slide_list *slides,
                                const struct file_source *source);
struct playlist *playlist_build_zone(struct show *show, const struct zone_spec *zone,
                                     const struct file_source *source);
struct playlist *playlist_ref(struct playlist *playlist);
void playlist_unref(struct playlist *playlist);

/* NULL for a main playlist. */
const char *playlist_zone_name(const struct playlist *playlist);
/* In constant time. NULL if there is none. */
const struct entry *playlist_find(const struct playlist *playlist, const char *name);

/* Whether its depth map is to come from the cache of prepared files. */
bool entry_needs_depth(const struct entry *entry);

/* The same for the slides of one folder, and for the other slides of one file system. */
uint64_t entry_group(const struct entry *entry);
