/* The settings of the effects, as the config states them and the compositor takes them. */
#pragma once

#include "base/clock.h"

#include <stdbool.h>

#define HAZE_MAX_AMPLITUDE 0.02
#define PARALLAX_MAX_STRENGTH 0.1
#define ZOOM_MAX_SCALE 2.0
#define HAZE_MAX_AREAS 8
/* Neither haze nor parallax moves a pixel further, so that both fit the kernels' 16-bit lanes. */
#define MAX_DISPLACEMENT 250.0
/* Of its first wave. The wisps keep in step with it. */
#define STEAM_SPEED 2.6

enum haze_preset { HAZE_NONE, HAZE_HEAT, HAZE_WAVE, HAZE_JET, HAZE_FLAME, HAZE_WATER, HAZE_STEAM };

/* Soft ellipses that stand in for a haze map: their centres and sizes, in shares of the picture. */
struct haze_areas {
    int count;
    struct haze_area {
        double x, y, width, height;
    } items[HAZE_MAX_AREAS];
};

struct haze {
    enum haze_preset preset;
    double amplitude, frequency, speed; /* of the first wave; NAN keeps the preset's own */
    double horizon;                     /* 0 to 1, for water */
    double opacity;                     /* of the thickest steam */
    const struct haze_areas *areas;     /* NULL: none */
};

enum camera_path { PATH_SWAY, PATH_ORBIT, PATH_PUSH, PATH_RANDOM };

struct parallax {
    double strength; /* 0 is off */
    double focus;
    bool auto_strength, auto_focus; /* the picture's depth decides; `strength` is then the most */
    bool layers, overscan;
    enum camera_path path;
    unsigned given; /* a bit for each key that the config has, since the rest follow the maps */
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
    double grain; /* 0 to 1 */
};

/* A push also zooms this far, unless the slide has a zoom of its own. */
#define PUSH_ZOOM 1.07
#define MAX_OVERSCAN 1.25
/* A bilinear sample is sharp on a pixel and soft between two. With this many pixels for each of
 * the screen's, every frame has both in the same mix, and so the picture does not pulse. */
#define STEADY_OVERSAMPLE 1.0625

static inline bool effects_push(const struct effects *effects) {
    return effects->parallax.strength > 0 && effects->parallax.path == PATH_PUSH;
}

/* The most that the nearest depth moves against the farthest, on a canvas of this length. */
static inline double parallax_travel(const struct parallax *parallax, int length) {
    double pixels = parallax->strength * 0.5 * length;
    return pixels < MAX_DISPLACEMENT ? pixels : MAX_DISPLACEMENT;
}

/* On top of a zoom's and an overscan's. */
static inline double parallax_oversample(const struct parallax *parallax, bool has_zoom) {
    if (parallax->strength == 0)
        return 1;
    return (parallax->layers || parallax->overscan ? STEADY_OVERSAMPLE : 1) *
           (parallax->path == PATH_PUSH && !has_zoom ? PUSH_ZOOM : 1);
}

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
