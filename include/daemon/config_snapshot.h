/* The show and its playlists as the disk had them at one time. It is made in two steps, on any
 * thread and without touching the disk, and never changes after. */
#pragma once

#include "disk/scanner.h"
#include "stage/stage.h"

struct config_source {
    const char *path;
    struct listing *config;  /* what is at `path` */
    GHashTable *listings;    /* as scanner_snapshot gives them, for the show's parts */
    char *saved_text;        /* the last config that loaded from `path`, or NULL */
    GHashTable *saved_parts; /* and its parts */
    const struct config_snapshot *previous;
};

/* A part of the show that parsing asked for, and what it got. */
struct asked_part {
    char *path;
    enum listing_mode mode;  /* as the scanner has it */
    struct listing *listing; /* NULL if that was not known */
};

/* What is known of the show's files. */
struct known_files {
    GHashTable *listings;    /* as scanner_snapshot gives them */
    GHashTable *page_counts; /* by path */
    GHashTable *facts;       /* as in daemon/file_facts.h */
};

struct config_snapshot {
    /* The config on disk; failing that the previous one, the saved one, or else an empty show. */
    struct show *show;
    bool has_show;         /* false for the empty one */
    GPtrArray *problems;   /* of the config on disk */
    char *failure;         /* the first error among them, or NULL */
    GHashTable *variables; /* the names that the config's own texts and schedules use */
    GArray *asked_parts;

    struct show_files *files;
    GPtrArray *documents; /* of struct document */
    GHashTable *wanted_facts;
    GHashTable *datasets;  /* as scope_create takes them */
    bool knows_every_file; /* none is still unlisted, or left out of `documents` */
    char *storage_problem; /* why some of the show's files are not known, or NULL */
};

/* A config whose text is unchanged keeps its show, so that nothing is loaded again. */
struct config_snapshot *config_snapshot_parse(const struct config_source *source);
/* Whether parsing would go otherwise with what the scanner knows now. */
bool config_snapshot_has_old_parts(const struct config_snapshot *snapshot,
                                   const struct scanner *scanner);
/* It may be called again. */
void config_snapshot_build(struct config_snapshot *snapshot, const struct known_files *known);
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
