/* The daemon's way to the file system. It never touches a user's path itself: helper processes do,
 * and say which file system they are on as they go.
 *
 * When one stalls, the other calls move to a new helper. Once a few are stuck on one file system,
 * new ones are told to leave it alone. So storage that hangs costs a few processes, and holds up
 * only the calls that need it. Slow storage is left to two helpers in the same way. */
#pragma once

#include "base/clock.h"
#include "disk/wire.h"

#include <systemd/sd-event.h>

struct disk;
struct disk_call;

enum disk_delay {
    DISK_ON_TIME,
    DISK_SLOW, /* do not wait for it, but nothing need be wrong */
    DISK_HUNG, /* its storage has not answered for the call's timeout */
};

/* Called from the event loop, never from inside one of the functions below. */
struct disk_listener {
    usec timeout;
    /* The call goes on. */
    void (*delayed)(void *data, enum disk_delay delay);
    /* The call is over. One of `result` and `error` is NULL. */
    void (*done)(void *data, GVariant *result, const GError *error);
    bool is_urgent; /* it waits behind no other call; there can be only a few of these */
};

/* `inotify` is for DISK_LIST, and may be -1. */
struct disk *disk_create(sd_event *loop, int inotify);
/* Cancels every call, and waits for nothing. */
void disk_destroy(struct disk *disk);

/* Sinks `arguments`, of which the first is a path; see disk/wire.h. */
struct disk_call *disk_call(struct disk *disk, const char *operation, GVariant *arguments,
                            const struct disk_listener *listener, void *data);
/* The listener hears no more of it. */
void disk_cancel(struct disk_call *call);
