/* Builds the tree of painters for one frame. */
#pragma once

#include "render/painter.h"
#include "render/region.h"
#include "render/scene.h"

struct scene_painter {
    const struct painter *root;
    size_t cache_count; /* row caches that each thread needs */
    struct rect cached; /* the bounds of where they are used */
    GPtrArray *memory;
};

void scene_painter_init(struct scene_painter *painter, const struct scene *scene,
                        const pixman_region32_t *region);
void scene_painter_finish(struct scene_painter *painter);
