/* The haze presets. Every wave depends on the row or on the column alone, or is a product of two
 * such parts, so a frame needs a few tables and no sine for each pixel. */
#pragma once

#include "base/effects.h"

#include <stddef.h>

#define MAX_WAVES 4

enum { AXIS_U, AXIS_V };

struct wave {
    int moves, along; /* the viewer's axes */
    double amplitude, frequency, speed;
};

struct waves {
    struct wave items[MAX_WAVES];
    size_t count;
    bool water;
    double horizon;
    double steepness; /* of the water's vertical waves, at full amplitude and per unit of sqrt(g) */
};

/* What varies with one coordinate. The displacement along each of the viewer's axes, as a share of
 * the canvas, is the sum of the two coordinates' `shift`; v also gains the product of their
 * `cross`. */
struct wave_sample {
    double shift[2];
    double cross; /* a share of the canvas along v, and from -1 to 1 along u */
};

struct waves waves_of(const struct haze *haze);
/* The waves at another time. Their `speed` becomes their phase. */
struct waves waves_at(struct waves waves, double seconds);
struct wave_sample waves_sample(const struct waves *waves, int axis, double position);
/* The largest displacement along an axis, as a share of the canvas. */
double waves_max_offset(const struct waves *waves, int axis);
/* How fast the offset on axis `moves` can change along the other given, which may be the same. */
double waves_max_slope(const struct waves *waves, int along, int moves);
