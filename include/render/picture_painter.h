/* A slide's picture, with its effects and the bars around it. */
#pragma once

#include "render/painter.h"
#include "render/scene.h"

const struct painter *picture_painter(const struct paint_context *context,
                                      const struct scene_slide *slide, struct rect region);
