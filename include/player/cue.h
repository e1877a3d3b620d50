#pragma once

#include "show/playlist.h"
#include "show/table_rows.h"

/* Everything outside the player that bears on what plays. */
struct moment {
    usec now;  /* monotonic */
    usec wall; /* wall - now stays the same until the clock is stepped */
    struct local_time local;
    struct scope *scope;
};

/* The monotonic time at which a schedule may next give another answer. */
static inline usec moment_next_minute(const struct moment *moment) {
    const usec minute = 60 * USEC_PER_SEC;
    return moment->now + minute - (moment->wall % minute);
}

static inline bool moment_is_in(const struct moment *moment, const struct when *when) {
    return when_holds(when, &moment->local, moment->scope);
}

/* Whether it is scheduled, and is no table with nothing to show. */
static inline bool moment_has_slide(const struct moment *moment, const struct slide_spec *slide) {
    struct placeholder_values values = {.scope = moment->scope, .wall_time = moment->wall};
    return moment_is_in(moment, slide->when) &&
           (!slide->table || table_has_content(slide->table, &values));
}

/* Whether that may change with the minute. */
static inline bool slide_uses_clock(const struct slide_spec *slide) {
    return when_uses_clock(slide->when) || table_uses_clock(slide->table);
}

/* One showing of one slide. */
struct cue {
    const struct entry *entry; /* NULL: none */
    int64_t pass;
    usec start; /* monotonic; USEC_NEVER while it waits for a pause to end */
    usec length;
    guint place;   /* in its pass, which may have an entry twice */
    usec wait;     /* for which the slide before it plays on, as passes go by without this one */
    bool in_phase; /* the wall clock fixes its start, however late it is loaded */
    bool forced;   /* asked for by name, so it plays whatever its schedule */
};
