/* A one-shot timer on the monotonic clock, inline so that only its users link libsystemd. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <stdbool.h>
#include <systemd/sd-event.h>

/* It starts off. Like GLib's allocations, it either succeeds or ends the program. */
static inline sd_event_source *alarm_create(sd_event *loop, sd_event_time_handler_t handler,
                                            void *data) {
    sd_event_source *timer = NULL;
    int result = sd_event_add_time(loop, &timer, CLOCK_MONOTONIC, UINT64_MAX, 1, handler, data);
    if (result < 0)
        g_error("cannot make a timer: %s", g_strerror(-result));
    return timer;
}

/* USEC_NEVER turns it off. So does a time 68 years after boot, which would overflow a 32-bit time_t
 * and end the event loop. */
static inline void alarm_set(sd_event_source *timer, usec at) {
    bool never = at / USEC_PER_SEC >= INT32_MAX;
    sd_event_source_set_time(timer, never ? UINT64_MAX : (uint64_t)MAX(at, 1));
    sd_event_source_set_enabled(timer, SD_EVENT_ONESHOT);
}
