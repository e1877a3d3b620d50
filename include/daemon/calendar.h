/* The wall clock: what it reads, when it is stepped, and when its minute turns. */
#pragma once

#include "player/cue.h"

#include <systemd/sd-event.h>

struct calendar {
    usec offset; /* wall minus monotonic, held steady between steps */
    int64_t local_second;
    struct local_time local;
    int timer;
    sd_event_source *source;
    bool every_minute;
    void (*changed)(void *data);
    void *data;
};

/* `changed` is called after a step of the clock. False leaves errno set. */
bool calendar_init(struct calendar *calendar, sd_event *loop, void (*changed)(void *data),
                   void *data);
void calendar_finish(struct calendar *calendar);

/* Whether `changed` is also called as each minute begins. */
void calendar_tick_minutes(struct calendar *calendar, bool every_minute);

/* The moment at the monotonic time `now`, without its variables. */
struct moment calendar_moment(struct calendar *calendar, usec now);
