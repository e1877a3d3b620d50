/* A list of slides as the disk has them now: folders listed, maps paired and PDFs split into pages.
 * Immutable and reference-counted. */
#pragma once

#include "show/show.h"

/* Some files as one. */
struct file_summary {
    uint64_t stamp;   /* changes when one of them does, or appears */
    uint64_t storage; /* the same for all that lie on the same file systems; 0 for none */
    bool unlisted;    /* one of them has not been seen yet, since its storage is slow */
};

struct entry {
    const char *name; /* unique, and valid UTF-8 */
    const char *path; /* NULL for a slide of overlays alone */
    int page;         /* from 0 */
    const struct slide_spec *spec;
    const struct map_spec *maps; /* MAP_KIND_COUNT of them: the spec's, or those paired by name */
    bool in_folder;
    struct file_summary files; /* of the picture, its maps and its overlays */
};

struct playlist {
    struct show *show;
    const struct zone_spec *zone; /* NULL for a screen's main playlist */
    bool shuffle;
    struct entry *entries; /* the slides, then the fallback's */
    size_t slide_count, count;
    const char *first_folder; /* NULL if no slide is a folder */
    bool unfinished;          /* some of its files are still being listed */
    GPtrArray *problems;      /* such as an unreadable folder */

    GStringChunk *strings;
    GPtrArray *paired_maps;
    GHashTable *by_name;
};

/* Where a playlist learns what the disk has. */
struct file_source {
    /* A new reference, or NULL if that is not known yet. */
    struct listing *(*list)(void *data, const char *path, enum listing_mode mode);
    /* 0 if that is not known yet. One that cannot be read counts as 1, and fails when it loads. */
    int (*count_pages)(void *data, const char *path);
    void *data;
};

/* A `list` that asks the disk itself, and so may hang. */
struct listing *file_source_list_directly(void *data, const char *path, enum listing_mode mode);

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

struct file_summary overlays_summary(const struct overlay_list *overlays,
                                     const struct file_source *source);

/* Whether its depth map is to come from the cache of prepared files. */
bool entry_needs_depth(const struct entry *entry);

/* The same for the slides of one folder, and for the other slides of one file system. */
uint64_t entry_group(const struct entry *entry);
