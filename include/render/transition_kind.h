/* What a kind of transition is given, and has to provide. To add one, write a file that defines
 * its `struct transition_kind`, and give it a row of TRANSITION_TYPES in base/effects.h. */
#pragma once

#include "base/effects.h"
#include "render/scratch.h"

struct transition_plan {
    const struct transition_kind *kind;
    struct transition transition;
    struct view view;
    int axis; /* the turned axis that `direction` lies along */
    bool backward,
        mirrored;        /* the direction, and the viewer's axis across it, against the turned */
    int travel, breadth; /* the canvas along the direction, and across it */
    double pace;         /* progress a second, in the kind's own units */
    usec length;
    void *pattern; /* the kind's own; freed with the plan */
};

/* A transition at one instant. */
struct transition_painter {
    struct painter base;
    const struct transition_plan *plan;
    double progress;
    const struct painter *slide;
    struct cached_painter old;
    const void *pose; /* the kind's own */
};

/* Rectangles are in turned coordinates, and not empty. */
struct transition_kind {
    /* Whether the old slide moves along `direction`, and so passes through a wall's other tiles. */
    bool moves;
    /* Sets the plan's `pattern`, and its natural `pace` if that is not 1. Returns the progress at
     * which the transition is over. */
    double (*lay_out)(struct transition_plan *plan, uint64_t seed);
    /* The part of `region` that may still differ from the new slide. NULL if all of it may. */
    struct rect (*unsettled)(const struct transition_plan *plan, double progress,
                             struct rect region);
    /* Sets `base.paint` and `pose`. It also sets `old.area` if it reads the old slide outside
     * `region`, and `old.depth` if it reads through the row cache. The slides come afterward. */
    void (*prepare)(struct transition_painter *painter, const struct paint_context *context,
                    struct rect region);
};

#define TRANSITION_DECLARE(CONSTANT, name) extern const struct transition_kind transition_##name;
TRANSITION_TYPES(TRANSITION_DECLARE)
#undef TRANSITION_DECLARE
