#include "fetch/schedule.h"

#include <glib.h>

#define MINUTE (60 * USEC_PER_SEC)
#define FIRST_PAUSE USEC_PER_SEC
#define MAX_PAUSE (15 * MINUTE)
#define MAX_RETRY_AFTER (60 * MINUTE)
/* So that the boxes that failed together do not all come back together. */
#define JITTER 0.25

usec schedule_time_left(usec since, usec pause, usec now) {
    return since > now ? 0 : MAX(0, since + pause - now);
}

usec schedule_back_off(int failures, usec every, bool is_unreachable, usec retry_after) {
    /* A try that reaches no server burdens none, and the network may be back at any moment. */
    usec longest = is_unreachable ? MINUTE : CLAMP(every, MINUTE, MAX_PAUSE);
    usec pause = FIRST_PAUSE;
    for (int i = 1; i < failures && pause < longest; i++)
        pause = MIN(2 * pause, longest);
    pause = MAX(pause, MIN(retry_after, MAX_RETRY_AFTER));
    return (usec)((double)pause * g_random_double_range(1, 1 + JITTER));
}
