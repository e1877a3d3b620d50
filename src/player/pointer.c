#include "player/pointer.h"

#include <math.h>

#define DRIFT_PERIOD (16 * USEC_PER_SEC)
#define EASE_SECONDS 0.1
#define HOLD_SECONDS 10.0
#define RETURN_SECONDS 3.0

/* A figure of eight on its side, like a head swaying, which starts at the centre. */
static struct point drift(usec elapsed) {
    double angle = 2 * M_PI * (double)(elapsed % DRIFT_PERIOD) / DRIFT_PERIOD;
    return (struct point){0.5 + (0.45 * sin(angle)), 0.5 + (0.2 * sin(2 * angle))};
}

static struct point between(struct point from, struct point to, double share) {
    return (struct point){(from.x * (1 - share)) + (to.x * share),
                          (from.y * (1 - share)) + (to.y * share)};
}

struct point pointer_at(const struct pointer *pointer, usec now, usec epoch) {
    struct point drifting = drift(now - epoch);
    if (!pointer->steered)
        return drifting;
    double seconds = fmax(0, usec_to_seconds(now - pointer->steered_at));
    /* The ease lands exactly, so that a held pointer gives a still picture. */
    double eased = seconds < 10 * EASE_SECONDS ? 1 - exp(-seconds / EASE_SECONDS) : 1;
    double back = fmin(1, fmax(0, (seconds - HOLD_SECONDS) / RETURN_SECONDS));
    return between(between(pointer->from, pointer->to, eased), drifting,
                   back * back * (3 - (2 * back)));
}

void pointer_steer(struct pointer *pointer, struct point to, usec now, usec epoch) {
    to = (struct point){fmin(1, fmax(0, to.x)), fmin(1, fmax(0, to.y))};
    *pointer = (struct pointer){true, now, pointer_at(pointer, now, epoch), to};
}
