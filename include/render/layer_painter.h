/* Puts a layer in its place on the canvas that holds it. */
#pragma once

#include "render/painter.h"
#include "render/scene.h"

/* `content`, which has the layer's own coordinates, in those of the canvas. */
const struct painter *layer_offset_painter(const struct paint_context *context,
                                           const struct scene_layer *layer,
                                           const struct painter *content);
/* `over` within the layer's outline, and `under` around it. Neither is painted where it is hidden.
 */
const struct painter *layer_outline_painter(const struct paint_context *context,
                                            const struct scene_layer *layer,
                                            const struct painter *over,
                                            const struct painter *under);
