/* The wall clock: what it reads, when it is stepped, and when its minute turns. */
#pragma once

#include "player/cue.h"

#include <systemd/sd-event.h>

struct wall_clock;

/* The end of something that lasts its duration, whatever happens to the wall clock. */
struct duration_end {
    usec monotonic;
    usec deadline; /* the same time as the store has it, which tells whose end this is */
};

/* `changed` is called after a step of the clock. NULL leaves errno set. */
struct wall_clock *wall_clock_create(sd_event *loop, void (*changed)(void *data), void *data);
void wall_clock_destroy(struct wall_clock *clock);

/* Whether `changed` is also called as each minute begins. */
void wall_clock_tick_minutes(struct wall_clock *clock, bool every_minute);

/* What it reads at the monotonic time `now`. */
usec wall_clock_at(struct wall_clock *clock, usec now);
/* The moment at that time, which borrows `scope`. */
struct moment wall_clock_moment(struct wall_clock *clock, usec now, struct scope *scope);
/* Tells the deadline in the new time after a step of the clock. Returns whether it changed. */
bool wall_clock_move_end(struct wall_clock *clock, struct duration_end *end);
