/* `melt` and `doom`, in which the old slide falls in columns. */
#pragma once

#include "render/melt_painter.h"

/* The columns that cross `region`, in turned coordinates. The caller frees `columns`. */
struct melt_pose melt_pose(const struct transition_plan *plan, double progress, struct rect region);
