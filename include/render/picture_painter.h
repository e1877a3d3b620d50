/* A slide's picture, with its effects and the bars around it. */
#pragma once

#include "render/painter.h"
#include "render/scene.h"

const struct painter *picture_painter(const struct paint_context *context,
                                      const struct scene_slide *slide, struct rect region);

/* Whether the top bytes that it paints are the picture's occlusion. */
bool picture_painter_keeps_occlusion(const struct painter *painter);
/* Sets the top bytes of `row` to how much each pixel hides: `by_depth` of its depth, or for NULL
 * its occlusion. The picture has that map. */
void picture_painter_mask(const struct painter *base, struct scratch *scratch, struct span span,
                          const uint8_t by_depth[256], uint32_t *row);
