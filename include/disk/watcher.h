/* Notices changes to files and folders: written in place, renamed into place, removed, created
 * later, reached through a symbolic link that is swapped, or on a file system that gets mounted. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <systemd/sd-event.h>

struct watcher;

/* `changed` is called once a burst of changes has settled, and now and then during a long one. */
struct watcher *watcher_create(sd_event *loop, void (*changed)(void *data), void *data);
void watcher_destroy(struct watcher *watcher);

/* The inotify instance, to which DISK_LIST adds its watches; -1 if there is none. */
int watcher_inotify(const struct watcher *watcher);

/* Replaces what is watched with `watches`, each of DISK_WATCHES_TYPE, losing no change to a path
 * that stays. Returns whether anything is watched that was not before: a change to that may have
 * been missed, so the caller looks again. */
bool watcher_install(struct watcher *watcher, const GPtrArray *watches);
