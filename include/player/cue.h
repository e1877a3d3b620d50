#pragma once

#include "show/playlist.h"

/* Everything outside the player that bears on what plays. */
struct moment {
    usec now;  /* monotonic */
    usec wall; /* wall - now stays the same until the clock is stepped */
    struct local_time local;
    GHashTable *variables;
};

/* The monotonic time at which a schedule may next give another answer. */
static inline usec moment_next_minute(const struct moment *moment) {
    const usec minute = 60 * USEC_PER_SEC;
    return moment->now + minute - (moment->wall % minute);
}

static inline bool moment_is_in(const struct moment *moment, const struct when *when) {
    return when_holds(when, &moment->local, moment->variables);
}

/* One showing of one slide. */
struct cue {
    const struct entry *entry; /* NULL: none */
    int64_t pass;
    usec start; /* monotonic; USEC_NEVER while it waits for a pause to end */
    usec length;
    bool in_phase; /* the wall clock fixes its start, however late it is loaded */
    bool forced;   /* asked for by name, so it plays whatever its schedule */
};
