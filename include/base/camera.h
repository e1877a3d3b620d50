/* Where the parallax looks from. */
#pragma once

#include "base/effects.h"
#include "base/view.h"

#include <stdint.h>

/* 0 to 1 on each axis. */
struct point {
    double x, y;
};

/* While nobody steers it. `seed` shapes the random path. A push stays at the centre. */
struct point camera_path_at(enum camera_path path, uint64_t seed, usec elapsed);

struct viewpoint {
    double x, y; /* from -0.5 to 0.5 */
    /* How far the camera has come toward a point of the picture's area, from -1 to 1. */
    double push, toward_x, toward_y;
};

/* How far aside the camera is, from -0.5 to 0.5 along the viewer's axis, as seen from `position` on
 * a turned axis. A push makes that differ from place to place. `area` is turned. */
double viewpoint_offset(const struct viewpoint *viewpoint, struct axis axis, struct rect area,
                        int turned, double position);
