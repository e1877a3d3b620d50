#pragma once

#include "render/compositor.h"
#include "render/damage.h"

/* Paints `damage` into a frame that covers `region`. Both are in turned coordinates. */
void renderer_paint(struct renderer *renderer, const struct scene *scene, const struct frame *frame,
                    struct rect region, const struct damage *damage);
