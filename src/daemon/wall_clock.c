#include "daemon/wall_clock.h"

#include "base/log.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* NTP slews both clocks alike, so only a step moves one against the other by this much. */
#define MIN_STEP 500
#define YEAR_SECONDS (INT64_C(365) * 86400)

struct wall_clock {
    usec offset; /* wall minus monotonic, held steady between steps */
    int64_t local_second;
    struct local_time local;
    int timer;
    sd_event_source *source;
    bool every_minute;
    void (*changed)(void *data);
    void *data;
};

/* The wall clock is read between two monotonic readings, and again if we were preempted. */
static usec measure_offset(void) {
    usec offset = 0;
    for (int tries = 0; tries < 10; tries++) {
        usec before = clock_monotonic();
        offset = clock_wall() - before;
        if (clock_monotonic() - before < MIN_STEP / 4)
            break;
    }
    return offset;
}

/* The kernel cancels this timer when the clock is set, so it is armed even with nothing to time. */
static void arm(struct wall_clock *clock) {
    int64_t now = clock_wall() / USEC_PER_SEC;
    int64_t next = clock->every_minute ? ((now / 60) + 1) * 60 : now + YEAR_SECONDS;
    struct itimerspec when = {.it_value.tv_sec = (time_t)next};
    if (timerfd_settime(clock->timer, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &when, NULL) <
            0 &&
        errno != ECANCELED)
        log_error("cannot set the schedule's timer: %s", g_strerror(errno));
}

static int on_timer(sd_event_source *source, int fd, uint32_t events, void *data) {
    struct wall_clock *clock = data;
    uint64_t expirations = 0;
    if (read(fd, &expirations, sizeof expirations) < 0 && errno != ECANCELED)
        return 0;
    arm(clock);
    clock->changed(clock->data);
    return 0;
}

struct wall_clock *wall_clock_create(sd_event *loop, void (*changed)(void *data), void *data) {
    int timer = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);
    if (timer < 0)
        return NULL;
    struct wall_clock *clock = g_new(struct wall_clock, 1);
    *clock = (struct wall_clock){.offset = measure_offset(),
                                 .local_second = -1,
                                 .timer = timer,
                                 .changed = changed,
                                 .data = data};
    int result = sd_event_add_io(loop, &clock->source, timer, EPOLLIN, on_timer, clock);
    if (result < 0) {
        wall_clock_destroy(clock);
        errno = -result;
        return NULL;
    }
    arm(clock);
    return clock;
}

void wall_clock_destroy(struct wall_clock *clock) {
    if (!clock)
        return;
    sd_event_source_disable_unref(clock->source);
    close(clock->timer);
    g_free(clock);
}

void wall_clock_tick_minutes(struct wall_clock *clock, bool every_minute) {
    /* The time zone may be new as well. */
    clock->local_second = -1;
    if (clock->every_minute != every_minute) {
        clock->every_minute = every_minute;
        arm(clock);
    }
}

usec wall_clock_at(struct wall_clock *clock, usec now) {
    usec offset = measure_offset();
    if (llabs(offset - clock->offset) > MIN_STEP)
        clock->offset = offset;
    return now + clock->offset;
}

struct moment wall_clock_moment(struct wall_clock *clock, usec now, struct scope *scope) {
    usec wall = wall_clock_at(clock, now);
    if (wall / USEC_PER_SEC != clock->local_second) {
        clock->local_second = wall / USEC_PER_SEC;
        clock->local = local_time_at(wall);
    }
    return (struct moment){.now = now, .wall = wall, .local = clock->local, .scope = scope};
}

bool wall_clock_move_end(struct wall_clock *clock, struct duration_end *end) {
    usec before = end->deadline;
    end->deadline = wall_clock_at(clock, end->monotonic);
    return end->deadline != before;
}
