/* The config, kept current. Each round reads it, lists its files, reads its sources, counts pages
 * and swaps the result in whole, as a snapshot. A round goes on without what hangs, and another
 * follows when that answers. */
#pragma once

#include "control/server.h"
#include "daemon/config_snapshot.h"
#include "daemon/documents.h"
#include "daemon/sources.h"
#include "state/store.h"

struct config;

struct config_options {
    sd_event *loop;
    struct tasks *tasks;
    struct disk *disk;
    struct watcher *watcher;
    struct store *store;     /* keeps the last config that loaded */
    struct control *control; /* is told of new problems */
    const char *path;
    const char *cache; /* NULL: the default */
    /* There is a new snapshot. The one before lasts until the call ends. */
    void (*changed)(void *data, bool has_new_show);
    void *data;
};

/* Starts the first round. */
struct config *config_create(const struct config_options *options);
/* Waits for a round's thread, which never touches the disk. NULL is allowed. */
void config_destroy(struct config *config);

/* NULL until the first round has ended. */
const struct config_snapshot *config_current(const struct config *config);

/* Looks at every file again. */
void config_rescan(struct config *config);
/* The same, and tries at once what has failed. `reply` may be NULL, and is given when that round
 * ends. */
void config_reload(struct config *config, struct reply *reply);
/* Makes a snapshot from what is known, as when the stored config has become readable. */
void config_rebuild(struct config *config);

/* For after a step of the wall clock. */
void config_follow_clock(struct config *config);
const struct sources *config_sources(const struct config *config);

/* Whether files are being listed that have neither failed nor hung. */
bool config_is_listing(const struct config *config);
/* The paths that cannot be listed or counted now, and the sources that cannot be read. */
void config_add_storage_problems(const struct config *config, GPtrArray *problems);
/* As documents_find_variables, but with NULL too if some of the show's files are not known. */
void config_find_file_variables(struct config *config, variables_handler *done, void *data);
