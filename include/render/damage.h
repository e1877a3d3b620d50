/* Finds what differs between two frames, by comparing a short description of each. */
#pragma once

#include "render/region.h"
#include "render/scene.h"

/* The caller unrefs the description. */
GArray *damage_describe(const struct scene *scene);
/* On the turned canvas. The caller finishes the region. */
pixman_region32_t damage_between(const GArray *before, const GArray *after);
