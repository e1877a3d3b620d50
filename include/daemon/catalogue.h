/* The show and its playlists as the disk has them now. Reading one blocks; it never changes after.
 */
#pragma once

#include "stage/stage.h"

struct catalogue_source {
    const char *path;
    const char *saved_text; /* the last config that loaded from `path`, or NULL */
    const struct catalogue *previous;
};

struct catalogue {
    /* The config on disk; failing that the previous one, the saved one, or else an empty show. */
    struct show *show;
    bool has_show;              /* false for the empty one */
    GPtrArray *problems;        /* of the config on disk */
    char *failure;              /* the first error among them, or NULL */
    GHashTable *playlists;      /* by slide list; empty until catalogue_list_files */
    GHashTable *stamps;         /* of the files of each overlay list */
    GPtrArray *files, *folders; /* to watch */
};

/* A config whose text is unchanged keeps its show, so that nothing is loaded again. */
struct catalogue *catalogue_read_config(const struct catalogue_source *source);
/* The slow half. `previous` may be NULL. */
void catalogue_list_files(struct catalogue *catalogue, const struct catalogue *previous);
void catalogue_destroy(struct catalogue *catalogue);

/* All of a stage's setup but its view. The playlist is NULL until the files are listed. */
struct stage_setup catalogue_setup(const struct catalogue *catalogue, const char *output);
/* Looks in `output`'s playlist and then in the others. Sets `playlist` if it finds one. */
const struct entry *catalogue_find(const struct catalogue *catalogue, const char *output,
                                   const char *name, struct playlist **playlist);
