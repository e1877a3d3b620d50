/* The show and its playlists as the disk had them at one time. It is made in two steps, on any
 * thread and without touching the disk, and never changes after. */
#pragma once

#include "stage/stage.h"

struct catalogue_source {
    const char *path;
    struct listing *config; /* what is at `path` */
    char *saved_text;       /* the last config that loaded from `path`, or NULL */
    const struct catalogue *previous;
};

struct catalogue {
    /* The config on disk; failing that the previous one, the saved one, or else an empty show. */
    struct show *show;
    bool has_show;         /* false for the empty one */
    GPtrArray *problems;   /* of the config on disk */
    char *failure;         /* the first error among them, or NULL */
    GHashTable *variables; /* the names that the config's own texts and schedules use */

    GHashTable *playlists;     /* by slide list */
    GHashTable *overlay_files; /* by overlay list */
    GPtrArray *documents;      /* of struct document */
    bool knows_every_file;     /* none is still unlisted, or left out of `documents` */
    char *storage_problem;     /* why some of the show's files are not known, or NULL */
};

/* A config whose text is unchanged keeps its show, so that nothing is loaded again. */
struct catalogue *catalogue_read_config(const struct catalogue_source *source);
/* Takes a scanner's snapshot, and the page counts by path. It may be called again. */
void catalogue_build(struct catalogue *catalogue, GHashTable *listings, GHashTable *page_counts);
void catalogue_destroy(struct catalogue *catalogue);

/* All of a stage's setup but its view. */
struct stage_setup catalogue_setup(const struct catalogue *catalogue, const char *output);
/* Looks in `output`'s playlist and then in the others. Sets `playlist` if it finds one. */
const struct entry *catalogue_find(const struct catalogue *catalogue, const char *output,
                                   const char *name, struct playlist **playlist);
