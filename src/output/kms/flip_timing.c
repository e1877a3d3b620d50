#include "output/kms/flip_timing.h"

#include <stdlib.h>

/* 59.94 Hz and 60 Hz count as the same. */
static bool have_same_rate(const struct display *a, const struct display *b) {
    return llabs(a->period - b->period) <= a->period / 500;
}

usec flip_wait_until(const struct display *display, const struct display *other, usec now,
                     bool *gives_up_refresh) {
    struct next_frame next;
    if (!have_same_rate(display, other) || !display_next_frame(other, now, &next))
        return 0;
    /* Heads that have fallen to committing by turns keep each other late, until one of them gives
     * up a refresh. */
    bool gives_up = *gives_up_refresh || next.follows_late_flip;
    usec target = display->target + (gives_up ? display->period : 0);
    usec deadline = target - (display->period / 4);
    if (llabs(next.shown_at - target) > display->period / 2 || MAX(now, next.ready_at) >= deadline)
        return 0;
    *gives_up_refresh = gives_up;
    return deadline;
}
