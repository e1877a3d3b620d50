/* A list of slides as the disk has them now: folders listed, maps paired and PDFs split into pages.
 * Immutable and reference-counted. Building one blocks, so the daemon does it on a thread. */
#pragma once

#include "show/show.h"

struct entry {
    const char *name; /* unique, and valid UTF-8 */
    const char *path; /* NULL for a slide of overlays alone */
    int page;         /* from 0 */
    const struct slide_spec *spec;
    const struct map_spec *maps; /* MAP_KIND_COUNT of them: the spec's, or those paired by name */
    bool in_folder;
    uint64_t stamp; /* changes when the picture, a map or an overlay's file does, or appears */
};

struct playlist {
    struct show *show;
    struct entry *entries; /* the slides, then the fallback's */
    size_t slide_count, count;
    GPtrArray *files;    /* paths that the slides name themselves, present or not, to be watched */
    GPtrArray *folders;  /* the same for folders and their subfolders */
    GPtrArray *problems; /* such as an unreadable folder */

    GStringChunk *strings;
    GPtrArray *paired_maps;
    GHashTable *by_name;
    GHashTable *page_counts; /* by the stamp of each PDF */
};

/* The pages of a PDF. One that cannot be read counts as 1, and fails when it is loaded. */
typedef int page_counter(const char *path, void *data);

/* `previous` may be NULL; it spares counting again the pages of files that have not changed. */
struct playlist *playlist_build(struct show *show, const struct slide_list *slides,
                                const struct playlist *previous, page_counter *count_pages,
                                void *data);
struct playlist *playlist_ref(struct playlist *playlist);
void playlist_unref(struct playlist *playlist);

/* In constant time. NULL if there is none. */
const struct entry *playlist_find(const struct playlist *playlist, const char *name);

/* Changes when one of the overlays' files does. Their paths are added to `files`. */
uint64_t overlays_stamp(const struct overlay_list *overlays, GPtrArray *files);
