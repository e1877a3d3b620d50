/* Keeps a listing of each path that the show needs, and watches them. While a path cannot be
 * listed, its last good listing stands, its failure is known, and it is tried again. */
#pragma once

#include "base/failure.h"
#include "disk/disk.h"
#include "disk/watcher.h"

#define TIME_ZONE_PATH "/etc/localtime"

struct scanner;

struct scanner_listener {
    /* A call has ended or been delayed, so scanner_is_waiting may say otherwise. */
    void (*progressed)(void *data);
    /* A listing or a failure is new. */
    void (*changed)(void *data);
    void *data;
};

struct scanner *scanner_create(sd_event *loop, struct disk *disk,
                               const struct scanner_listener *listener);
void scanner_destroy(struct scanner *scanner);

/* Lists the path if it is new, or with `afresh`. */
void scanner_need(struct scanner *scanner, const char *path, enum listing_mode mode, bool afresh);
/* Forgets the paths that have not been needed since the last time. */
void scanner_prune(struct scanner *scanner);

/* Whether a listing is awaited that has had less than this delay. */
bool scanner_is_waiting(const struct scanner *scanner, enum disk_delay delay);
/* Whether that path's is, and has not hung. */
bool scanner_is_waiting_for(const struct scanner *scanner, const char *path,
                            enum listing_mode mode);

/* Borrowed; NULL if the path has never been listed. */
struct listing *scanner_listing(const struct scanner *scanner, const char *path,
                                enum listing_mode mode);
/* The listings as they are now, for any thread. Unreference it as a hash table. */
GHashTable *scanner_snapshot(const struct scanner *scanner);
struct listing *snapshot_find(GHashTable *snapshot, const char *path, enum listing_mode mode);

/* Why the path cannot be listed now, or NULL. */
const struct failure *scanner_failure(const struct scanner *scanner, const char *path,
                                      enum listing_mode mode);
/* Adds such failures to `problems`, but for a config's. */
void scanner_add_problems(const struct scanner *scanner, GPtrArray *problems);

/* Returns what watcher_install does. */
bool scanner_install_watches(const struct scanner *scanner, struct watcher *watcher);
