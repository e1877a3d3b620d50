#include "render/painter.h"
#include "render/sample_margin.h"

#include <math.h>
#include <string.h>

struct overlay_painter {
    const struct sprite *sprite;
    struct rect bounds;
    uint8_t opacity;
    bool behind;
    struct warp shimmer;
    /* A ticker shows its image from `shift` and `fraction` 256ths further along this turned axis.
     */
    bool scrolls;
    int axis, shift;
    uint8_t fraction;
    uint32_t *band;
};

static bool scrolls(const struct scene_overlay *overlay) {
    return overlay->sprite->period > 0;
}

static bool shimmers(const struct scene_slide *slide, const struct scene_overlay *overlay) {
    return slide && slide->effects.haze.preset != HAZE_NONE && overlay->haze > 0 &&
           !scrolls(overlay);
}

bool overlay_is_moving(const struct scene_slide *slide, const struct scene_overlay *overlay) {
    return scrolls(overlay) || shimmers(slide, overlay);
}

struct rect overlay_bounds(const struct scene *scene, const struct scene_slide *slide,
                           const struct scene_overlay *overlay) {
    const struct sprite *sprite = overlay->sprite;
    if (scrolls(overlay))
        return sprite->box;
    if (!shimmers(slide, overlay))
        return sprite->area;
    return rect_grow(sprite->area,
                     sample_margin_of_haze(&slide->effects.haze, overlay->haze, &scene->view) + 1);
}

static void prepare_ticker(struct overlay_painter *painter, const struct painting *painting,
                           const struct scene_overlay *overlay) {
    const struct scene *scene = painting->scene;
    const struct sprite *sprite = overlay->sprite;
    painter->scrolls = true;
    painter->axis = view_is_sideways(&scene->view);
    double seconds = usec_to_seconds(MAX(0, scene->time - overlay->began));
    int64_t moved = llround(fmod(seconds * overlay->scroll, sprite->period) * 256);
    if (sprite->reversed != view_axis(&scene->view, painter->axis).flipped)
        moved = -moved;
    painter->shift = (int)(moved >> 8);
    painter->fraction = (uint8_t)moved;
    if (sprite->band) {
        painter->band =
            painting_allocate(painting, (size_t)painter->bounds.width, sizeof(uint32_t));
        for (int x = 0; x < painter->bounds.width; x++)
            painter->band[x] = sprite->band;
    }
}

static void prepare_shimmer(struct overlay_painter *painter, const struct painting *painting,
                            const struct scene_slide *slide, const struct scene_overlay *overlay) {
    const struct sprite *sprite = overlay->sprite;
    struct warp_source source = {
        .colour = &sprite->image,
        .area = sprite->area,
        .source_rect = {0, 0, sprite->area.width, sprite->area.height},
        .overhang = sprite->image.pad / 2,
        .haze_share = overlay->haze,
        .effects.haze = slide->effects.haze,
        .seconds = usec_to_seconds(MAX(0, painting->scene->time - slide->began)),
    };
    warp_prepare(&painter->shimmer, painting, &source, painter->bounds);
}

struct overlay_stack overlays_prepare(const struct painting *painting,
                                      const struct scene_slide *slide, struct rect region) {
    const struct scene *scene = painting->scene;
    const struct scene_overlay *overlays = slide ? slide->overlays : scene->overlays;
    size_t count = slide ? slide->overlay_count : scene->overlay_count;
    struct overlay_stack stack = {painting_allocate(painting, count, sizeof *stack.items), 0};
    for (size_t i = 0; i < count; i++) {
        const struct scene_overlay *overlay = &overlays[i];
        struct rect bounds = rect_intersect(overlay_bounds(scene, slide, overlay), region);
        if (rect_is_empty(bounds))
            continue;
        struct overlay_painter *painter = &stack.items[stack.count++];
        painter->sprite = overlay->sprite;
        painter->bounds = bounds;
        painter->opacity = (uint8_t)lround(overlay->opacity * 255);
        painter->behind = overlay->behind && slide && slide->picture->occludes;
        if (scrolls(overlay))
            prepare_ticker(painter, painting, overlay);
        else if (shimmers(slide, overlay))
            prepare_shimmer(painter, painting, slide, overlay);
    }
    return stack;
}

/* The place within one lap, from -1: the pixel before the image is already blended with it. */
static int lap_position(int position, int period) {
    return ((((position + 1) % period) + period) % period) - 1;
}

static void blend_ticker(const struct overlay_painter *painter, struct brush *brush,
                         struct span span, uint32_t *row) {
    const struct sprite *sprite = painter->sprite;
    const struct image *image = &sprite->image;
    bool across = painter->axis == 0;
    struct rect ink = {-across, -!across, image->width + across, image->height + !across};
    if (painter->band)
        brush->kernels->blend(row, painter->band, span.count, painter->opacity, painter->behind);

    struct span from = {span.x - sprite->area.x, span.y - sprite->area.y, span.count};
    if (across)
        from.x = lap_position(from.x + painter->shift, sprite->period);
    else
        from.y = lap_position(from.y + painter->shift, sprite->period);
    do {
        struct span part = span_within(from, ink);
        if (part.count > 0) {
            brush->kernels->mix(brush->rows[ROW_SPRITE], pixels_at(image, part.x, part.y),
                                pixels_at(image, part.x + across, part.y + !across), part.count,
                                painter->fraction);
            brush->kernels->blend(row + (part.x - from.x), brush->rows[ROW_SPRITE], part.count,
                                  painter->opacity, painter->behind);
        }
        from.x -= sprite->period;
    } while (across && from.x + from.count > ink.x);
}

static void blend_overlay(const struct overlay_painter *painter, struct brush *brush,
                          struct span span, uint32_t *row) {
    const struct sprite *sprite = painter->sprite;
    const uint32_t *ink = brush->rows[ROW_SPRITE];
    if (painter->scrolls) {
        blend_ticker(painter, brush, span, row);
        return;
    }
    if (painter->shimmer.source.colour)
        warp_paint(&painter->shimmer, brush, span, brush->rows[ROW_SPRITE]);
    else
        ink = pixels_at(&sprite->image, span.x - sprite->area.x, span.y - sprite->area.y);
    brush->kernels->blend(row, ink, span.count, painter->opacity, painter->behind);
}

struct span overlays_extent(const struct overlay_stack *stack, struct span span) {
    int start = span.x + span.count;
    int end = span.x;
    for (size_t i = 0; i < stack->count; i++) {
        struct span part = span_within(span, stack->items[i].bounds);
        if (part.count > 0) {
            start = MIN(start, part.x);
            end = MAX(end, part.x + part.count);
        }
    }
    return (struct span){start, span.y, MAX(0, end - start)};
}

void overlays_paint(const struct overlay_stack *stack, span_painter *ground, const void *data,
                    struct brush *brush, uint32_t *staging, struct span span, uint32_t *out) {
    struct span covered = overlays_extent(stack, span);
    int before = covered.x - span.x;
    int after = span.count - before - covered.count;
    if (before > 0)
        ground(data, brush, (struct span){span.x, span.y, before}, out);
    if (covered.count == 0)
        return;
    ground(data, brush, covered, staging);
    for (size_t i = 0; i < stack->count; i++) {
        struct span part = span_within(covered, stack->items[i].bounds);
        if (part.count > 0)
            blend_overlay(&stack->items[i], brush, part, staging + (part.x - covered.x));
    }
    memcpy(out + before, staging, (size_t)covered.count * sizeof *out);
    if (after > 0)
        ground(data, brush, (struct span){covered.x + covered.count, span.y, after},
               out + before + covered.count);
}
