/* A picture drawn from its layers (see base/depth_layers.h), so that near things keep their shape
 * and pass in front of far ones. The top bytes that it paints mean nothing. */
#pragma once

#include "base/picture.h"
#include "render/warp.h"

/* `source` is the picture's, and `region` is not empty. */
const struct painter *depth_painter(const struct paint_context *context,
                                    const struct picture *picture, const struct warp_source *source,
                                    struct rect region);
const struct warp *depth_painter_warp(const struct painter *painter);

/* How much each pixel hides: `by_depth` of its depth, or for NULL its occlusion. */
void depth_painter_mask(const struct painter *base, struct scratch *scratch, struct span span,
                        const uint8_t by_depth[256], uint8_t *mask);
