#pragma once

#include "render/scene.h"

/* `seed` already has the transition's own seed mixed in. The motion is sped up to fit `limit`. */
struct transition_plan *transition_plan_create(const struct transition *transition,
                                               const struct view *view, uint64_t seed, usec limit);
void transition_plan_destroy(struct transition_plan *plan);
/* 0 for a cut. */
usec transition_plan_length(const struct transition_plan *plan);

/* The part of the old slide that can pass through this tile, in viewer coordinates. */
struct rect transition_source_region(const struct transition *transition, const struct view *view);

/* A strip of the old slide, across the turned axis that it does not move along. */
struct column {
    int start, width;
    int shift; /* along the other axis; negative toward its start */
};

/* A transition at one instant. */
struct transition_pose {
    bool fades;
    uint8_t weight; /* of the new slide in a fade, in 256ths */
    int axis;       /* the turned axis that a melt moves along */
    int length;     /* of the canvas along it */
    struct column *columns;
    size_t count;
    int column_width; /* of all but the first and the last; 0 if they differ */
    int min_shift, max_shift;
    struct rect unsettled; /* the part of the region that may still show the old slide */
};

/* For the columns that cross `region`, in turned coordinates. The caller frees `columns`. */
struct transition_pose transition_pose(const struct transition_plan *plan, usec elapsed,
                                       struct rect region);
