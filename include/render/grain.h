/* Film grain. */
#pragma once

#include "render/painter.h"

/* It changes as often as a film's does. */
static inline int64_t grain_frame(usec elapsed) {
    return elapsed * 24 / USEC_PER_SEC;
}

/* `ground` with grain of `amount` (see struct effects), and with its top bytes. */
const struct painter *grain_painter(const struct paint_context *context,
                                    const struct painter *ground, double amount, usec elapsed);
