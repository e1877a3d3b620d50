#pragma once

#include "render/transition_kind.h"

/* A strip of the old slide, across the turned axis that it does not move along. */
struct melt_column {
    int start, width;
    int shift; /* along the other axis; negative toward its start */
};

struct melt_pose {
    struct melt_column *columns;
    size_t count;
    int column_width; /* of all but the first and the last; 0 if they differ */
    int min_shift, max_shift;
};

/* The `prepare` of a transition whose old slide falls as `pose` says. It takes the columns. */
void melt_painter_prepare(struct transition_painter *painter, const struct paint_context *context,
                          struct rect region, struct melt_pose pose);
