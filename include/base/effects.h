/* The settings of the effects, as the config states them and the compositor takes them. */
#pragma once

#include "base/clock.h"

#include <stdbool.h>

#define HAZE_MAX_AMPLITUDE 0.02
#define PARALLAX_MAX_STRENGTH 0.1
#define ZOOM_MAX_SCALE 2.0

enum haze_preset { HAZE_NONE, HAZE_HEAT, HAZE_WAVE, HAZE_JET, HAZE_FLAME, HAZE_WATER };

struct haze {
    enum haze_preset preset;
    double amplitude, frequency, speed; /* of the first wave; NAN keeps the preset's own */
    double horizon;                     /* 0 to 1, for water */
};

struct parallax {
    double strength; /* 0 is off */
    double focus;
};

struct zoom {
    bool enabled;
    double from, to;           /* 1 to ZOOM_MAX_SCALE */
    double toward_x, toward_y; /* 0 to 1 across the picture's area, as the viewer sees it */
};

struct effects {
    struct haze haze;
    struct parallax parallax;
    struct zoom zoom;
};

/* A row gives a kind of transition its constant, its name in the config, and the name of its
 * `struct transition_kind` in src/render. The first is the default. */
#define TRANSITION_TYPES(ROW)                                                                      \
    ROW(MELT, melt)                                                                                \
    ROW(DOOM, doom)                                                                                \
    ROW(FADE, fade)                                                                                \
    ROW(CUT, cut)                                                                                  \
    ROW(DRIP, drip)

#define TRANSITION_CONSTANT(CONSTANT, name) TRANSITION_##CONSTANT,
enum transition_type { TRANSITION_TYPES(TRANSITION_CONSTANT) };
#undef TRANSITION_CONSTANT

enum direction { DIRECTION_DOWN, DIRECTION_UP, DIRECTION_LEFT, DIRECTION_RIGHT };

struct transition {
    enum transition_type type;
    enum direction direction;
    usec duration; /* 0 keeps the natural length */
    int seed;
    double column_width, spread, roughness, speed; /* melt, in pixels on a screen 1080 high */
    bool smooth;                                   /* doom */
};
