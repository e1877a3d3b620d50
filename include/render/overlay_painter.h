#pragma once

#include "render/painter.h"
#include "render/scene.h"

/* Overlays that are ready to blend, the lowest first. */
struct overlay_stack {
    struct overlay *items;
    size_t count;
};

/* For overlays that belong to no slide. */
struct overlay_stack overlays_prepare(const struct paint_context *context,
                                      const struct scene_overlay *overlays, size_t count,
                                      struct rect region);
/* `picture` is the slide's picture_painter. NULL leaves out the overlays that are `behind`. */
struct overlay_stack overlays_prepare_slide(const struct paint_context *context,
                                            const struct scene_slide *slide,
                                            const struct painter *picture, struct rect region);

/* `ground` with the overlays on it. */
const struct painter *overlay_painter(const struct paint_context *context,
                                      const struct painter *ground, struct overlay_stack stack);
/* The same, `weight` 256ths of the way from one set of overlays to another. */
const struct painter *overlay_fade_painter(const struct paint_context *context,
                                           const struct painter *ground, struct overlay_stack old,
                                           struct overlay_stack stack, uint8_t weight);
