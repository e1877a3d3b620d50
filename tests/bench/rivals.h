/* The same effects as others would draw them: shaders on Mesa's llvmpipe, on one thread, and
 * transitions as cairo fills. The scenario's drawer chooses. */
#pragma once

#include "bench/scenario.h"

/* False if this machine has no llvmpipe and the scenario needs it. */
bool rival_start(const struct bench *bench);
void rival_draw(const struct bench *bench, const struct image *out);
/* A shader leaves its frame in a texture until this is called. */
void rival_read(const struct bench *bench, const struct image *out);
