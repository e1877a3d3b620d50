#pragma once

#include "show/playlist.h"

/* Everything outside the player that bears on what plays. */
struct moment {
    usec now;  /* monotonic */
    usec wall; /* wall - now stays the same until the clock is stepped */
    struct local_time local;
    GHashTable *variables;
};

/* One showing of one slide. */
struct cue {
    const struct entry *entry; /* NULL: none */
    int64_t pass;
    usec start; /* monotonic; USEC_NEVER while it waits for a pause to end */
    usec length;
    bool in_phase; /* the wall clock fixes its start, however late it is loaded */
    bool forced;   /* asked for by name, so it plays whatever its schedule */
};
