/* `melt` and `doom`, in which the old slide falls in columns. */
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

/* The columns that cross `region`, in turned coordinates. The caller frees `columns`. */
struct melt_pose melt_pose(const struct transition_plan *plan, double progress, struct rect region);
