#include "render/layer_painter.h"

#include "render/scratch.h"

#include <math.h>

struct offset_painter {
    struct painter base;
    const struct painter *content;
    int x, y;
};

static void paint_offset(const struct painter *base, struct scratch *scratch, struct span span,
                         uint32_t *out) {
    const struct offset_painter *painter = (const void *)base;
    struct span own = {span.x - painter->x, span.y - painter->y, span.count};
    painter_paint(painter->content, scratch, own, out);
}

const struct painter *layer_offset_painter(const struct paint_context *context,
                                           const struct scene_layer *layer,
                                           const struct painter *content) {
    struct rect rect = layer_rect(layer, context->view);
    struct offset_painter *painter = paint_allocate(context, 1, sizeof *painter);
    *painter = (struct offset_painter){
        .base.paint = paint_offset, .content = content, .x = rect.x, .y = rect.y};
    return &painter->base;
}

struct outline_painter {
    struct painter base;
    const struct painter *over, *under;
    struct rect rect;
    double radius;
};

/* How far a pixel lies beyond the centre of the nearer corner's circle, along one axis. */
static double beyond_centre(double radius, int position, int size) {
    return MAX(0, radius - 0.5 - MIN(position, size - 1 - position));
}

static void paint_edge(const struct outline_painter *painter, struct scratch *scratch,
                       struct span span, uint32_t *out) {
    if (span.count == 0)
        return;
    uint32_t *under = scratch_take_row(scratch), *over = scratch_take_row(scratch);
    painter_paint(painter->under, scratch, span, under);
    painter_paint(painter->over, scratch, span, over);
    struct rect rect = painter->rect;
    double dy = beyond_centre(painter->radius, span.y - rect.y, rect.height);
    for (int i = 0; i < span.count; i++) {
        double dx = beyond_centre(painter->radius, span.x + i - rect.x, rect.width);
        double coverage = painter->radius + 0.5 - sqrt((dx * dx) + (dy * dy));
        out[i] = pixel_mix(under[i], over[i], (uint32_t)((CLAMP(coverage, 0, 1) * 256) + 0.5));
    }
    scratch_return_rows(scratch, 2);
}

/* How many pixels at each end of row `y` lie wholly outside the outline, and how many lie at least
 * partly outside it. */
static void find_insets(const struct outline_painter *painter, int y, int *clear, int *partial) {
    double dy = beyond_centre(painter->radius, y - painter->rect.y, painter->rect.height);
    if (dy == 0)
        return;
    double inner = painter->radius - 0.5, outer = painter->radius + 0.5;
    *clear = (int)MAX(0, inner - sqrt((outer * outer) - (dy * dy)));
    *partial = (int)ceil(inner - sqrt(MAX(0, (inner * inner) - (dy * dy))));
}

static void paint_outline(const struct painter *base, struct scratch *scratch, struct span span,
                          uint32_t *out) {
    const struct outline_painter *painter = (const void *)base;
    struct rect rect = painter->rect;
    if (span_within(span, rect).count == 0) {
        painter_paint(painter->under, scratch, span, out);
        return;
    }
    int clear = 0, partial = 0;
    find_insets(painter, span.y, &clear, &partial);
    struct span touched = span_between(span, rect.x + clear, rect.x + rect.width - clear);
    struct span opaque = span_between(touched, rect.x + partial, rect.x + rect.width - partial);
    struct span right_edge = span_after(touched, opaque), right = span_after(span, touched);
    painter_paint(painter->under, scratch, span_before(span, touched), out);
    paint_edge(painter, scratch, span_before(touched, opaque), out + (touched.x - span.x));
    painter_paint(painter->over, scratch, opaque, out + (opaque.x - span.x));
    paint_edge(painter, scratch, right_edge, out + (right_edge.x - span.x));
    painter_paint(painter->under, scratch, right, out + (right.x - span.x));
}

static const uint32_t *find_outside(const struct painter *base, struct span span) {
    const struct outline_painter *painter = (const void *)base;
    return span_within(span, painter->rect).count > 0 ? NULL : painter_find(painter->under, span);
}

const struct painter *layer_outline_painter(const struct paint_context *context,
                                            const struct scene_layer *layer,
                                            const struct painter *over,
                                            const struct painter *under) {
    struct outline_painter *painter = paint_allocate(context, 1, sizeof *painter);
    *painter = (struct outline_painter){
        .base = {.paint = paint_outline, .find = find_outside, .stride = under->stride},
        .over = over,
        .under = under,
        .rect = layer_rect(layer, context->view),
        .radius = layer_radius(layer),
    };
    return &painter->base;
}
