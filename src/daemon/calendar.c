#include "daemon/calendar.h"

#include "base/log.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* NTP slews both clocks alike, so only a step moves one against the other by this much. */
#define MIN_STEP 500
#define YEAR_SECONDS (INT64_C(365) * 86400)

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
static void arm(struct calendar *calendar) {
    int64_t now = clock_wall() / USEC_PER_SEC;
    int64_t next = calendar->every_minute ? ((now / 60) + 1) * 60 : now + YEAR_SECONDS;
    struct itimerspec when = {.it_value.tv_sec = (time_t)next};
    if (timerfd_settime(calendar->timer, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &when, NULL) <
            0 &&
        errno != ECANCELED)
        log_error("cannot set the schedule's timer: %s", g_strerror(errno));
}

static int on_timer(sd_event_source *source, int fd, uint32_t events, void *data) {
    struct calendar *calendar = data;
    uint64_t expirations = 0;
    if (read(fd, &expirations, sizeof expirations) < 0 && errno != ECANCELED)
        return 0;
    arm(calendar);
    calendar->changed(calendar->data);
    return 0;
}

bool calendar_init(struct calendar *calendar, sd_event *loop, void (*changed)(void *data),
                   void *data) {
    *calendar = (struct calendar){
        .offset = measure_offset(), .local_second = -1, .changed = changed, .data = data};
    calendar->timer = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);
    if (calendar->timer < 0)
        return false;
    int result =
        sd_event_add_io(loop, &calendar->source, calendar->timer, EPOLLIN, on_timer, calendar);
    if (result < 0) {
        close(calendar->timer);
        errno = -result;
        return false;
    }
    sd_event_source_set_io_fd_own(calendar->source, true);
    arm(calendar);
    return true;
}

void calendar_finish(struct calendar *calendar) {
    calendar->source = sd_event_source_disable_unref(calendar->source);
}

void calendar_tick_minutes(struct calendar *calendar, bool every_minute) {
    /* The time zone may be new as well. */
    calendar->local_second = -1;
    if (calendar->every_minute != every_minute) {
        calendar->every_minute = every_minute;
        arm(calendar);
    }
}

struct moment calendar_moment(struct calendar *calendar, usec now) {
    usec offset = measure_offset();
    if (llabs(offset - calendar->offset) > MIN_STEP)
        calendar->offset = offset;
    usec wall = now + calendar->offset;
    if (wall / USEC_PER_SEC != calendar->local_second) {
        calendar->local_second = wall / USEC_PER_SEC;
        calendar->local = local_time_at(wall);
    }
    return (struct moment){.now = now, .wall = wall, .local = calendar->local};
}
