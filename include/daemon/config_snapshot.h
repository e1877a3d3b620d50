/* The show and its playlists as the disk had them at one time. It is made in two steps, on any
 * thread and without touching the disk, and never changes after. */
#pragma once

#include "stage/stage.h"

struct config_source {
    const char *path;
    struct listing *config; /* what is at `path` */
    char *saved_text;       /* the last config that loaded from `path`, or NULL */
    const struct config_snapshot *previous;
};

struct config_snapshot {
    /* The config on disk; failing that the previous one, the saved one, or else an empty show. */
    struct show *show;
    bool has_show;         /* false for the empty one */
    GPtrArray *problems;   /* of the config on disk */
    char *failure;         /* the first error among them, or NULL */
    GHashTable *variables; /* the names that the config's own texts and schedules use */

    struct show_files *files;
    GPtrArray *documents;  /* of struct document */
    bool knows_every_file; /* none is still unlisted, or left out of `documents` */
    char *storage_problem; /* why some of the show's files are not known, or NULL */
};

/* A config whose text is unchanged keeps its show, so that nothing is loaded again. */
struct config_snapshot *config_snapshot_parse(const struct config_source *source);
/* Takes the listings of scanner_snapshot, and the page counts by path. It may be called again. */
void config_snapshot_build(struct config_snapshot *snapshot, GHashTable *listings,
                           GHashTable *page_counts);
void config_snapshot_destroy(struct config_snapshot *snapshot);

/* Whether any display's power follows the time. */
bool config_snapshot_power_uses_clock(const struct config_snapshot *snapshot);
/* What was found wrong when the playlists were built. */
void config_snapshot_add_playlist_problems(const struct config_snapshot *snapshot,
                                           GPtrArray *problems);

/* All of a stage's setup but its view. */
struct stage_setup config_snapshot_setup(const struct config_snapshot *snapshot,
                                         const char *output);
/* The playlists of the zones of that name, or with no name the main ones; with no `output`, on
 * every screen. The caller frees the array. */
GPtrArray *config_snapshot_playlists(const struct config_snapshot *snapshot, const char *output,
                                     const char *zone);
/* Looks in `output`'s main playlist and then in all others. Sets `playlist` if it finds one. */
const struct entry *config_snapshot_find(const struct config_snapshot *snapshot, const char *output,
                                         const char *name, struct playlist **playlist);
