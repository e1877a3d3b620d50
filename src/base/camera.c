#include "base/camera.h"

#include "base/random.h"

#include <math.h>

#define PERIOD (16 * USEC_PER_SEC)
/* Half a push changes the size of the nearest against the farthest by this times the strength. */
#define PUSH_DEPTH 0.7

static double angle_at(usec elapsed, usec period) {
    return 2 * M_PI * (double)(elapsed % period) / (double)period;
}

/* A slow swing and a smaller, quicker one, from -1 to 1. */
static double wander(uint64_t *seed, usec elapsed) {
    double sum = 0;
    for (int i = 0; i < 2; i++) {
        usec period = random_between(seed, 14000, 22000) * USEC_PER_MSEC / (i + 1);
        double phase = random_between(seed, 0, 628) / 100.0;
        sum += (i == 0 ? 0.75 : 0.25) * sin(angle_at(elapsed, period) + phase);
    }
    return sum;
}

struct point camera_path_at(enum camera_path path, uint64_t seed, usec elapsed) {
    double angle = angle_at(elapsed, PERIOD);
    /* A figure of eight on its side, like a head swaying, which starts at the centre. */
    if (path == PATH_SWAY)
        return (struct point){0.5 + (0.45 * sin(angle)), 0.5 + (0.2 * sin(2 * angle))};
    if (path == PATH_ORBIT)
        return (struct point){0.5 + (0.45 * sin(angle)), 0.5 - (0.45 * cos(angle))};
    if (path == PATH_PUSH)
        return (struct point){0.5, 0.5};
    double across = wander(&seed, elapsed);
    return (struct point){0.5 + (0.48 * across), 0.5 + (0.4 * wander(&seed, elapsed))};
}

double viewpoint_offset(const struct viewpoint *viewpoint, struct axis axis, struct rect area,
                        int turned, double position) {
    double toward = axis.viewer == 0 ? viewpoint->toward_x : viewpoint->toward_y;
    toward = axis.flipped ? 1 - toward : toward;
    double centre = turned == 0 ? area.x + (toward * area.width) : area.y + (toward * area.height);
    double slope = viewpoint->push * (axis.flipped ? PUSH_DEPTH : -PUSH_DEPTH) / axis.length;
    double offset =
        (axis.viewer == 0 ? viewpoint->x : viewpoint->y) + (slope * (position - centre));
    return offset < -0.5 ? -0.5 : offset > 0.5 ? 0.5 : offset;
}
