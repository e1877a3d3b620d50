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
