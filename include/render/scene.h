/* All that one frame depends on. A scene only borrows what it points to, for the length of a call.
 * Its times are on any one clock; a time before `began` counts as `began`. */
#pragma once

#include "base/effects.h"
#include "base/picture.h"
#include "base/view.h"

struct scene_overlay {
    const struct sprite *sprite;
    double opacity;
    bool behind;
    double haze;
    double scroll; /* real pixels a second */
    usec began;    /* when the ticker had not yet moved; it may be decades ago */
};

struct scene_slide {
    const struct picture *picture; /* NULL: no slide */
    struct effects effects;
    usec began;
    usec zoom_length; /* the zoom holds its end after this long */
    const struct scene_overlay *overlays;
    size_t overlay_count;
};

/* A transition with its pattern and its length settled; see render/transition.h. */
struct transition_plan;

struct scene {
    struct view view;
    usec time;
    double pointer_x, pointer_y;
    struct scene_slide slide;
    /* While a transition runs, which it does from `slide.began`; else NULL and unused. */
    const struct transition_plan *transition;
    struct scene_slide old;
    const struct scene_overlay *overlays;
    size_t overlay_count;
};

/* Whether time alone changes the frame. Parallax counts, because the pointer drifts. */
bool scene_is_moving(const struct scene *scene);
