#include "render/overlay_painter.h"

#include "render/picture_painter.h"
#include "render/region.h"
#include "render/scratch.h"
#include "render/warp.h"

#include <math.h>
#include <string.h>

/* An overlay at a depth fades out over this many levels of what is nearer. */
#define DEPTH_SOFTNESS 4
/* The pixels of the widest kernels' vectors. */
#define VECTOR 8

struct overlay {
    const struct sprite *sprite;
    struct rect bounds;
    uint8_t opacity;
    bool behind;
    /* The picture, if it has to be asked what it hides; and for an overlay at a depth, how. */
    const struct painter *picture;
    const uint8_t *by_depth;
    const struct painter *shimmer; /* also for one that floats between pixels */
    /* A ticker shows its image from `shift` and `fraction` 256ths further along this turned axis.
     */
    bool scrolls;
    int axis, shift;
    uint8_t fraction;
    uint32_t *band; /* as wide as `bounds`, and then clear for a VECTOR */
};

struct overlay_painter {
    struct painter base;
    const struct painter *ground;
    struct overlay_stack stack, old;
    bool fades;
    uint8_t weight;
};

static void prepare_ticker(struct overlay *ticker, const struct paint_context *context,
                           const struct scene_overlay *overlay) {
    const struct sprite *sprite = overlay->sprite;
    ticker->scrolls = true;
    ticker->axis = view_is_sideways(context->view);
    double seconds = usec_to_seconds(MAX(0, context->time - overlay->began));
    int64_t moved = llround(fmod(seconds * overlay->scroll, sprite->period) * 256);
    if (sprite->reversed != view_axis(context->view, ticker->axis).flipped)
        moved = -moved;
    ticker->shift = (int)(moved >> 8);
    ticker->fraction = (uint8_t)moved;
    if (!sprite->band)
        return;
    ticker->band = paint_allocate(context, (size_t)ticker->bounds.width + VECTOR, sizeof(uint32_t));
    for (int x = 0; x < ticker->bounds.width; x++)
        ticker->band[x] = sprite->band;
}

static const struct painter *shimmer_painter(const struct paint_context *context,
                                             const struct scene_slide *slide,
                                             const struct scene_overlay *overlay,
                                             struct rect region) {
    const struct sprite *sprite = overlay->sprite;
    double shift[2];
    overlay_shift(overlay, slide, context->scene, context->view, shift);
    int right = (int)lround(shift[0]), down = (int)lround(shift[1]);
    struct warp_source source = {
        .colour = &sprite->image,
        .area = rect_move(sprite->area, right, down),
        .shift = {shift[0] - right, shift[1] - down},
        .source_rect = {0, 0, sprite->area.width, sprite->area.height},
        .overhang = sprite->image.pad / 2,
        .haze_share = overlay->haze,
        .exact = true,
        .effects.haze = slide->effects.haze,
        .seconds = usec_to_seconds(MAX(0, context->time - slide->began)),
    };
    return &warp_create(context, &source, region)->base;
}

static const uint8_t *hiding_by_depth(const struct paint_context *context, double depth) {
    uint8_t *table = paint_allocate(context, 256, 1);
    int level = (int)lround(depth * 255);
    for (int i = level; i < 256; i++)
        table[i] = (uint8_t)MIN(255, (i - level) * 255 / DEPTH_SOFTNESS);
    return table;
}

/* Returns NULL if it is not to be seen. */
static struct overlay *add_overlay(struct overlay_stack *stack, const struct paint_context *context,
                                   const struct scene_slide *slide,
                                   const struct scene_overlay *overlay, struct rect region) {
    struct rect bounds =
        rect_intersect(overlay_bounds(overlay, slide, context->scene, context->view), region);
    if (rect_is_empty(bounds))
        return NULL;
    struct overlay *added = &stack->items[stack->count++];
    *added = (struct overlay){
        .sprite = overlay->sprite,
        .bounds = bounds,
        .opacity = (uint8_t)lround(overlay->opacity * 255),
    };
    if (overlay_scrolls(overlay))
        prepare_ticker(added, context, overlay);
    else if (slide && (overlay_shimmers(overlay, slide) || overlay_floats(overlay, slide)))
        added->shimmer = shimmer_painter(context, slide, overlay, bounds);
    return added;
}

struct overlay_stack overlays_prepare(const struct paint_context *context,
                                      const struct scene_overlay *overlays, size_t count,
                                      struct rect region) {
    struct overlay_stack stack = {.items = paint_allocate(context, count, sizeof *stack.items)};
    for (size_t i = 0; i < count; i++)
        add_overlay(&stack, context, NULL, &overlays[i], region);
    return stack;
}

struct overlay_stack overlays_prepare_slide(const struct paint_context *context,
                                            const struct scene_slide *slide,
                                            const struct painter *picture, struct rect region) {
    struct overlay_stack stack = {
        .items = paint_allocate(context, slide->overlay_count, sizeof *stack.items)};
    const struct picture *maps = slide_picture(slide);
    bool has_occlusion = picture && picture_painter_keeps_occlusion(picture);
    for (size_t i = 0; i < slide->overlay_count; i++) {
        const struct scene_overlay *overlay = &slide->overlays[i];
        if (overlay->behind && !picture)
            continue;
        struct overlay *added = add_overlay(&stack, context, slide, overlay, region);
        if (!added || !overlay->behind ||
            !(overlay->has_depth ? maps->depth.pixels != NULL : maps->occludes))
            continue;
        added->behind = true;
        if (overlay->has_depth) {
            added->by_depth = hiding_by_depth(context, overlay->depth);
            /* Its mask takes the place of the occlusion in the top bytes. */
            has_occlusion = false;
        }
        added->picture = has_occlusion ? NULL : picture;
    }
    return stack;
}

/* The place within one lap, from -1: the pixel before the image is already blended with it. */
static int lap_position(int position, int period) {
    int place = (position + 1) % period;
    return (place < 0 ? place + period : place) - 1;
}

static int whole_vectors(int count) {
    return (count + VECTOR - 1) & -VECTOR;
}

/* A turned ticker has many short rows, whose last few pixels would take as long as the rest. So
 * whole vectors are blended, which end in clear pixels. */
static void blend_ticker(const struct overlay *ticker, const struct kernels *kernels,
                         struct span span, uint32_t *staging, uint32_t *row) {
    const struct sprite *sprite = ticker->sprite;
    const struct image *image = &sprite->image;
    bool across = ticker->axis == 0;
    struct rect ink = {-across, -!across, image->width + across, image->height + !across};
    if (ticker->band)
        kernels->blend(row, ticker->band + (ticker->bounds.width - span.count),
                       whole_vectors(span.count), ticker->opacity, ticker->behind);

    struct span from = {span.x - sprite->area.x, span.y - sprite->area.y, span.count};
    if (across)
        from.x = lap_position(from.x + ticker->shift, sprite->period);
    else
        from.y = lap_position(from.y + ticker->shift, sprite->period);
    do {
        struct span part = span_within(from, ink);
        if (part.count > 0) {
            kernels->mix(staging, pixels_at(image, part.x, part.y),
                         pixels_at(image, part.x + across, part.y + !across),
                         whole_vectors(part.count), ticker->fraction);
            memset(staging + part.count, 0, VECTOR * sizeof *staging);
            kernels->blend(row + (part.x - from.x), staging, whole_vectors(part.count),
                           ticker->opacity, ticker->behind);
        }
        from.x -= sprite->period;
    } while (across && from.x + from.count > ink.x);
}

static void blend_overlay(const struct overlay *overlay, struct scratch *scratch, struct span span,
                          uint32_t *staging, uint32_t *row) {
    const struct sprite *sprite = overlay->sprite;
    const uint32_t *ink = staging;
    if (overlay->picture)
        picture_painter_mask(overlay->picture, scratch, span, overlay->by_depth, row);
    if (overlay->scrolls) {
        blend_ticker(overlay, scratch->kernels, span, staging, row);
        return;
    }
    if (overlay->shimmer)
        painter_paint(overlay->shimmer, scratch, span, staging);
    else
        ink = pixels_at(&sprite->image, span.x - sprite->area.x, span.y - sprite->area.y);
    scratch->kernels->blend(row, ink, span.count, overlay->opacity, overlay->behind);
}

static void blend_stack(struct overlay_stack stack, struct scratch *scratch, struct span span,
                        uint32_t *row) {
    uint32_t *staging = scratch_take_row(scratch);
    for (size_t i = 0; i < stack.count; i++) {
        struct span part = span_within(span, stack.items[i].bounds);
        if (part.count > 0)
            blend_overlay(&stack.items[i], scratch, part, staging, row + (part.x - span.x));
    }
    scratch_return_rows(scratch, 1);
}

static void widen(struct overlay_stack stack, struct span span, int *start, int *end) {
    for (size_t i = 0; i < stack.count; i++) {
        struct span part = span_within(span, stack.items[i].bounds);
        if (part.count > 0) {
            *start = MIN(*start, part.x);
            *end = MAX(*end, part.x + part.count);
        }
    }
}

/* The part of `span` from the first pixel that an overlay touches to the last. */
static struct span covered_part(const struct overlay_painter *painter, struct span span) {
    int start = span.x + span.count, end = span.x;
    widen(painter->stack, span, &start, &end);
    widen(painter->old, span, &start, &end);
    return span_between(span, start, end);
}

/* Blending reads what it writes, so it goes by way of ordinary memory. */
static void paint_covered(const struct overlay_painter *painter, struct scratch *scratch,
                          struct span span, uint32_t *out) {
    size_t size = (size_t)span.count * sizeof *out;
    uint32_t *row = scratch_take_row(scratch);
    painter_paint(painter->ground, scratch, span, row);
    if (painter->fades) {
        uint32_t *old_row = memcpy(scratch_take_row(scratch), row, size);
        blend_stack(painter->old, scratch, span, old_row);
        blend_stack(painter->stack, scratch, span, row);
        scratch->kernels->mix(out, old_row, row, span.count, painter->weight);
        scratch_return_rows(scratch, 1);
    } else {
        blend_stack(painter->stack, scratch, span, row);
        memcpy(out, row, size);
    }
    scratch_return_rows(scratch, 1);
}

static void paint(const struct painter *base, struct scratch *scratch, struct span span,
                  uint32_t *out) {
    const struct overlay_painter *painter = (const void *)base;
    struct span covered = covered_part(painter, span), after = span_after(span, covered);
    painter_paint(painter->ground, scratch, span_before(span, covered), out);
    if (covered.count > 0)
        paint_covered(painter, scratch, covered, out + (covered.x - span.x));
    painter_paint(painter->ground, scratch, after, out + (after.x - span.x));
}

static const uint32_t *find(const struct painter *base, struct span span) {
    const struct overlay_painter *painter = (const void *)base;
    return covered_part(painter, span).count > 0 ? NULL : painter_find(painter->ground, span);
}

static const struct painter *create(const struct paint_context *context,
                                    struct overlay_painter given) {
    if (given.stack.count + given.old.count == 0)
        return given.ground;
    struct overlay_painter *painter = paint_allocate(context, 1, sizeof *painter);
    *painter = given;
    painter->base = (struct painter){.paint = paint, .find = find, .stride = given.ground->stride};
    return &painter->base;
}

const struct painter *overlay_painter(const struct paint_context *context,
                                      const struct painter *ground, struct overlay_stack stack) {
    return create(context, (struct overlay_painter){.ground = ground, .stack = stack});
}

const struct painter *overlay_fade_painter(const struct paint_context *context,
                                           const struct painter *ground, struct overlay_stack old,
                                           struct overlay_stack stack, uint8_t weight) {
    return create(
        context,
        (struct overlay_painter){
            .ground = ground, .stack = stack, .old = old, .fades = true, .weight = weight});
}
