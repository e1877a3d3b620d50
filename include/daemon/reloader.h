/* Keeps the catalogue current. Each round reads the config, lists its files, counts their pages and
 * swaps the result in whole. A round goes on without what hangs, and another follows when that
 * answers. */
#pragma once

#include "control/server.h"
#include "daemon/catalogue.h"
#include "daemon/documents.h"
#include "state/store.h"

struct reloader;

struct reloader_options {
    sd_event *loop;
    struct tasks *tasks;
    struct disk *disk;
    struct watcher *watcher;
    const struct store *store; /* has the last config that loaded */
    const char *path;
    /* `old` is NULL the first time, and ends after the call. `catalogue` lasts until the next. */
    void (*changed)(void *data, const struct catalogue *catalogue, const struct catalogue *old);
    void *data;
};

/* Starts the first round. */
struct reloader *reloader_create(const struct reloader_options *options);
/* Waits for a round's thread, which never touches the disk. NULL is allowed. */
void reloader_destroy(struct reloader *reloader);

/* Looks at every file again. `reply`, which may be NULL, is given when that round ends. */
void reloader_request(struct reloader *reloader, struct reply *reply);
/* Makes a catalogue from what is known, as when the stored config has become readable. */
void reloader_rebuild(struct reloader *reloader);

/* Whether files are being listed that have neither failed nor hung. */
bool reloader_is_listing(const struct reloader *reloader);
/* The paths that cannot be listed or counted now. */
void reloader_add_problems(const struct reloader *reloader, GPtrArray *problems);
struct documents *reloader_documents(const struct reloader *reloader);
