/* Cheaper sampling, for a box that is too slow: every other row is mixed from its neighbours. */
#pragma once

#include "render/painter.h"

/* `ground` was made for `region`, which is not empty. */
const struct painter *coarse_painter(const struct paint_context *context,
                                     const struct painter *ground, struct rect region);
