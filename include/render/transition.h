/* What all kinds of transition share: their direction and their length. */
#pragma once

#include "base/effects.h"
#include "base/view.h"

#include <stdint.h>

struct paint_context;

/* `seed` already has the transition's own seed mixed in. The motion is sped up to fit `limit`. */
struct transition_plan *transition_plan_create(const struct transition *transition,
                                               const struct view *view, uint64_t seed, usec limit);
void transition_plan_destroy(struct transition_plan *plan);
/* 0 for a cut. */
usec transition_plan_length(const struct transition_plan *plan);

/* The part of the old slide that can pass through this tile, in viewer coordinates. */
struct rect transition_source_region(const struct transition *transition, const struct view *view);

/* In the units of the plan's kind. */
double transition_progress(const struct transition_plan *plan, usec elapsed);
/* The part of `region` that may still differ from the new slide, in turned coordinates. */
struct rect transition_unsettled(const struct transition_plan *plan, usec elapsed,
                                 struct rect region);
/* The caller then gives it its two slides; see render/transition_kind.h. */
struct transition_painter *transition_painter(const struct paint_context *context,
                                              const struct transition_plan *plan, usec elapsed,
                                              struct rect region);
