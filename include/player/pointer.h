/* Where the parallax looks from: a slow drift, until somebody steers it. */
#pragma once

#include "base/camera.h"

#include <stdbool.h>

/* All zero is a pointer that has never been steered. */
struct pointer {
    bool steered;
    usec steered_at;
    struct point from, to;
    double steering_from;
};

/* `epoch` is the time at which the drift's path begins. */
struct point pointer_at(const struct pointer *pointer, usec now, usec epoch);
/* How much of that is somebody's doing, from 0 to 1. The rest is the sway. */
double pointer_steering(const struct pointer *pointer, usec now);
void pointer_steer(struct pointer *pointer, struct point to, usec now, usec epoch);
