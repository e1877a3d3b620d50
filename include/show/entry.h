/* What a playlist is made of; see playlist.h. */
#pragma once

#include "show/file_source.h"
#include "show/show.h"

struct entry {
    const char *name; /* unique, and valid UTF-8 */
    const char *path; /* NULL for a slide of overlays alone */
    int page;         /* from 0 */
    const struct slide_spec *spec;
    const struct map_spec *maps; /* MAP_KIND_COUNT of them: the spec's, or those paired by name */
    const char *caption;         /* the path of x.txt beside x.jpg, or NULL */
    usec clip_length;            /* under sync, which has to know it beforehand; else 0 */
    const char *folder;          /* that it is one of the slides of, or NULL */
    struct file_summary files;   /* of the picture, its maps, its caption and its overlays */
};

/* The entries of one item of a list of slides. */
struct group {
    size_t first, count;
    size_t listed_count; /* of the first entries, which a folder's playlist puts in order */
    struct rotation rotation;
    const char *id; /* of a folder with `take`: the same after a reload */
};

struct playlist {
    struct show *show;
    const struct zone_spec *zone; /* NULL for a screen's main playlist */
    bool shuffle;
    struct entry *entries; /* the slides, then the fallback's */
    size_t slide_count, count;
    GArray *groups;
    bool rotates;             /* its passes differ by `every`, `take` or a folder's own shuffle */
    const char *first_folder; /* NULL if no slide is a folder */
    bool unfinished;          /* some of its files are still being listed */
    GPtrArray *problems;      /* such as an unreadable folder */

    GStringChunk *strings;
    GPtrArray *paired_maps;
    GHashTable *by_name;
};
