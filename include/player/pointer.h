/* Where the parallax looks from: a slow drift, until somebody steers it. */
#pragma once

#include "base/clock.h"

#include <stdbool.h>

/* 0 to 1 on each axis. */
struct point {
    double x, y;
};

/* All zero is a pointer that has never been steered. */
struct pointer {
    bool steered;
    usec steered_at;
    struct point from, to;
};

/* `epoch` is the time at which the drift's path begins. */
struct point pointer_at(const struct pointer *pointer, usec now, usec epoch);
void pointer_steer(struct pointer *pointer, struct point to, usec now, usec epoch);
