#include "render/coarse_painter.h"

#include "render/scratch.h"

#include <string.h>

/* Its row `y` is the ground's row `2 * y`. */
struct even_painter {
    struct painter base;
    const struct painter *ground;
};

struct coarse_painter {
    struct painter base;
    struct even_painter even;
    /* The frame may not be read, so each thread keeps the last two rows that were painted. */
    struct cached_painter rows;
};

static void paint_even(const struct painter *base, struct scratch *scratch, struct span span,
                       uint32_t *out) {
    span.y *= 2;
    painter_paint(((const struct even_painter *)(const void *)base)->ground, scratch, span, out);
}

static void paint(const struct painter *base, struct scratch *scratch, struct span span,
                  uint32_t *out) {
    const struct coarse_painter *painter = (const void *)base;
    struct rect area = painter->rows.area;
    int above = span.y / 2, below = (span.y + 1) / 2;
    if (above < area.y || below >= area.y + area.height) {
        painter_paint(painter->even.ground, scratch, span, out);
        return;
    }
    struct cached_rows rows = scratch_cached_rows(scratch, &painter->rows, span, above, below);
    if (above == below)
        memcpy(out, rows.rows[0] + rows.skip, (size_t)span.count * sizeof *out);
    else
        scratch->kernels->mix(out, rows.rows[0] + rows.skip, rows.rows[1] + rows.skip, span.count,
                              128);
}

const struct painter *coarse_painter(const struct paint_context *context,
                                     const struct painter *ground, struct rect region) {
    int first = (region.y + 1) / 2, end = (region.y + region.height + 1) / 2;
    struct coarse_painter *painter = paint_allocate(context, 1, sizeof *painter);
    *painter = (struct coarse_painter){
        .base.paint = paint,
        .even = {.base.paint = paint_even, .ground = ground},
        .rows = {.painter = &painter->even.base,
                 .area = {region.x, first, region.width, end - first},
                 .depth = 2,
                 .cache = (*context->cache_count)++,
                 .origin = context->origin},
    };
    return &painter->base;
}
