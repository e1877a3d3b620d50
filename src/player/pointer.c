#include "player/pointer.h"

#include <math.h>

#define EASE_SECONDS 0.1
#define HOLD_SECONDS 10.0
#define RETURN_SECONDS 3.0

static struct point between(struct point from, struct point to, double share) {
    return (struct point){(from.x * (1 - share)) + (to.x * share),
                          (from.y * (1 - share)) + (to.y * share)};
}

static double seconds_steered(const struct pointer *pointer, usec now) {
    return fmax(0, usec_to_seconds(now - pointer->steered_at));
}

/* The ease lands exactly, so that a held pointer gives a still picture. */
static double eased(double seconds) {
    return seconds < 10 * EASE_SECONDS ? 1 - exp(-seconds / EASE_SECONDS) : 1;
}

static double returned(double seconds) {
    double back = fmin(1, fmax(0, (seconds - HOLD_SECONDS) / RETURN_SECONDS));
    return back * back * (3 - (2 * back));
}

struct point pointer_at(const struct pointer *pointer, usec now, usec epoch) {
    struct point drifting = camera_path_at(PATH_SWAY, 0, now - epoch);
    if (!pointer->steered)
        return drifting;
    double seconds = seconds_steered(pointer, now);
    return between(between(pointer->from, pointer->to, eased(seconds)), drifting,
                   returned(seconds));
}

double pointer_steering(const struct pointer *pointer, usec now) {
    if (!pointer->steered)
        return 0;
    double seconds = seconds_steered(pointer, now);
    return (1 - ((1 - pointer->steering_from) * (1 - eased(seconds)))) * (1 - returned(seconds));
}

void pointer_steer(struct pointer *pointer, struct point to, usec now, usec epoch) {
    to = (struct point){fmin(1, fmax(0, to.x)), fmin(1, fmax(0, to.y))};
    *pointer = (struct pointer){true, now, pointer_at(pointer, now, epoch), to,
                                pointer_steering(pointer, now)};
}
