#include "render/picture_painter.h"

#include "render/coarse_painter.h"
#include "render/depth_painter.h"
#include "render/grain.h"
#include "render/sample_margin.h"
#include "render/scratch.h"
#include "render/steam.h"

#include <string.h>
#include <wchar.h>

struct picture_painter {
    struct painter base;
    const struct picture *picture;
    struct rect moving;
    /* For `moving`, unless that is empty. */
    const struct warp *warp;
    const struct painter *layers; /* NULL for a picture without */
    const struct painter *moved;
    const struct painter *grainy; /* all that is loaded; NULL without grain */
};

typedef void part_painter(const struct picture_painter *painter, struct scratch *scratch,
                          struct span span, uint32_t *out);

/* Paints `inside` where the span crosses `rect`, and `outside` on either side of that. */
static inline __attribute__((always_inline)) void
paint_split(struct rect rect, part_painter *inside, part_painter *outside,
            const struct picture_painter *painter, struct scratch *scratch, struct span span,
            uint32_t *out) {
    struct span middle = span_within(span, rect);
    if (middle.count == 0) {
        outside(painter, scratch, span, out);
        return;
    }
    struct span before = span_before(span, middle), after = span_after(span, middle);
    if (before.count > 0)
        outside(painter, scratch, before, out);
    inside(painter, scratch, middle, out + before.count);
    if (after.count > 0)
        outside(painter, scratch, after, out + (after.x - span.x));
}

static void paint_background(const struct picture_painter *painter, struct scratch *scratch,
                             struct span span, uint32_t *out) {
    /* libc's only fill of 32-bit words. */
    wmemset((wchar_t *)out, (wchar_t)painter->picture->background, (size_t)span.count);
}

static void paint_backdrop(const struct picture_painter *painter, struct scratch *scratch,
                           struct span span, uint32_t *out) {
    const struct picture *picture = painter->picture;
    struct rect area = picture->backdrop_area;
    memcpy(out, pixels_at(&picture->backdrop, span.x - area.x, span.y - area.y),
           (size_t)span.count * sizeof *out);
}

static void paint_bars(const struct picture_painter *painter, struct scratch *scratch,
                       struct span span, uint32_t *out) {
    paint_split(painter->picture->backdrop_area, paint_backdrop, paint_background, painter, scratch,
                span, out);
}

static const uint32_t *still_pixels(const struct picture *picture, struct span span) {
    return pixels_at(&picture->colour, span.x - picture->loaded_rect.x,
                     span.y - picture->loaded_rect.y);
}

static void paint_still(const struct picture_painter *painter, struct scratch *scratch,
                        struct span span, uint32_t *out) {
    const uint32_t *from = still_pixels(painter->picture, span);
    prefetch_narrow(from, span.count, painter->picture->colour.stride);
    memcpy(out, from, (size_t)span.count * sizeof *out);
}

static void paint_moving(const struct picture_painter *painter, struct scratch *scratch,
                         struct span span, uint32_t *out) {
    painter_paint(painter->moved, scratch, span, out);
}

static void paint_loaded(const struct picture_painter *painter, struct scratch *scratch,
                         struct span span, uint32_t *out) {
    if (painter->grainy)
        painter_paint(painter->grainy, scratch, span, out);
    else
        paint_split(painter->moving, paint_moving, paint_still, painter, scratch, span, out);
}

static void paint(const struct painter *base, struct scratch *scratch, struct span span,
                  uint32_t *out) {
    const struct picture_painter *painter = (const void *)base;
    paint_split(painter->picture->loaded_rect, paint_loaded, paint_bars, painter, scratch, span,
                out);
}

static const uint32_t *find(const struct painter *base, struct span span) {
    const struct picture_painter *painter = (const void *)base;
    if (painter->grainy || span_within(span, painter->picture->loaded_rect).count < span.count ||
        span_within(span, painter->moving).count > 0)
        return NULL;
    return still_pixels(painter->picture, span);
}

bool picture_painter_keeps_occlusion(const struct painter *painter) {
    return !((const struct picture_painter *)(const void *)painter)->layers;
}

static void mask_moving(const struct picture_painter *painter, struct scratch *scratch,
                        struct span span, const uint8_t *by_depth, uint8_t *mask) {
    const struct warp *warp = painter->warp;
    if (painter->layers) {
        depth_painter_mask(painter->layers, scratch, span, by_depth, mask);
        return;
    }
    struct warp_row row = warp_row_of(warp, span);
    row.haze = warp_map_row(warp, warp->source.haze, span, scratch_take_row(scratch));
    row.depth = warp_map_row(warp, warp->source.depth, span, scratch_take_row(scratch));
    uint32_t *pixels = scratch_take_row(scratch);
    if (by_depth) {
        struct map_view map = warp_map_view(warp, span, &painter->picture->depth, 0, 0);
        map.table = by_depth;
        warp_map(mask, &row, map, span.count);
    } else {
        scratch->kernels->warp(pixels, &row, span.count);
        for (int i = 0; i < span.count; i++)
            mask[i] = (uint8_t)(pixels[i] >> 24);
    }
    scratch_return_rows(scratch, 3);
}

static void mask_still(const struct picture *picture, struct span span, const uint8_t *by_depth,
                       uint8_t *mask) {
    const struct image *map = by_depth ? &picture->depth : &picture->colour;
    for (int i = 0; i < span.count; i++) {
        const uint8_t *at =
            image_at(map, span.x + i - picture->loaded_rect.x, span.y - picture->loaded_rect.y);
        mask[i] = by_depth ? by_depth[*at] : at[3];
    }
}

void picture_painter_mask(const struct painter *base, struct scratch *scratch, struct span span,
                          const uint8_t by_depth[256], uint32_t *row) {
    const struct picture_painter *painter = (const void *)base;
    uint8_t *mask = memset(scratch_take_row(scratch), 0, (size_t)span.count);
    struct span loaded = span_within(span, painter->picture->loaded_rect);
    struct span moving = span_within(loaded, painter->moving), after = span_after(loaded, moving);
    mask_still(painter->picture, span_before(loaded, moving), by_depth, mask + (loaded.x - span.x));
    if (moving.count > 0)
        mask_moving(painter, scratch, moving, by_depth, mask + (moving.x - span.x));
    mask_still(painter->picture, after, by_depth, mask + (after.x - span.x));
    for (int i = 0; i < span.count; i++)
        ((uint8_t *)&row[i])[3] = mask[i];
    scratch_return_rows(scratch, 1);
}

/* The part of `rect` where the haze map, as it is zoomed now, is not zero. */
static struct rect hazy_part(const struct picture_painter *painter, struct rect rect) {
    const struct warp *warp = painter->warp;
    const struct picture *picture = painter->picture;
    if (!warp->source.haze)
        return rect;
    const int starts[] = {picture->hazy.x - picture->loaded_rect.x,
                          picture->hazy.y - picture->loaded_rect.y};
    const int sizes[] = {picture->hazy.width, picture->hazy.height};
    const int lengths[] = {warp->rect.width, warp->rect.height};
    int before[2] = {0}, within[2] = {0};
    for (int axis = 0; axis < 2; axis++) {
        for (int i = 0; i < lengths[axis]; i++) {
            int at = warp->axes[axis].source[i] - starts[axis];
            before[axis] += at < 0;
            within[axis] += at >= 0 && at < sizes[axis];
        }
    }
    return rect_intersect(rect, (struct rect){warp->rect.x + before[0], warp->rect.y + before[1],
                                              within[0], within[1]});
}

static void add_motion(struct picture_painter *painter, const struct paint_context *context,
                       const struct scene_slide *slide) {
    const struct picture *picture = painter->picture;
    const struct effects *effects = &slide->effects;
    bool has_depth = effects->parallax.strength > 0 && picture->depth.pixels;
    bool steams = effects->haze.preset == HAZE_STEAM;
    struct warp_source source = {
        .colour = &picture->colour,
        .haze = effects->haze.preset != HAZE_NONE && picture->haze.pixels ? &picture->haze : NULL,
        .depth = has_depth ? &picture->depth : NULL,
        .area = picture->area,
        .source_rect = picture->source_rect,
        .haze_share = 1,
        .effects = *effects,
        .seconds = usec_to_seconds(MAX(0, context->time - slide->began)),
        .zoom_progress = slide_zoom_progress(slide, context->time),
        .viewpoint = slide_viewpoint(slide, context->scene),
        .overscan = picture->framing.overscan,
    };
    struct rect readable = rect_intersect(
        rect_grow(painter->moving, steams ? sample_margin_of_steam(context->view) : 0),
        picture->loaded_rect);
    if (has_depth && picture->layers.count > 0) {
        painter->moved = painter->layers = depth_painter(context, picture, &source, readable);
        painter->warp = depth_painter_warp(painter->layers);
    } else {
        painter->warp = warp_create(context, &source, readable);
        painter->moved = &painter->warp->base;
    }
    if (slide_is_coarse(slide, context->scene))
        painter->moved = coarse_painter(context, painter->moved, readable);
    if (steams)
        painter->moved = steam_painter(context, painter->moved, painter->warp,
                                       hazy_part(painter, painter->moving), readable);
    if (steams && slide_is_coarse(slide, context->scene))
        painter->moved = coarse_painter(context, painter->moved, painter->moving);
}

const struct painter *picture_painter(const struct paint_context *context,
                                      const struct scene_slide *slide, struct rect region) {
    const struct picture *picture = slide_picture(slide);
    struct picture_painter *painter = paint_allocate(context, 2, sizeof *painter);
    *painter = (struct picture_painter){
        .base = {.paint = paint, .find = find, .stride = picture->colour.stride},
        .picture = picture,
        .moving = rect_intersect(slide_moving_area(slide, context->view), region),
    };
    if (!rect_is_empty(painter->moving))
        add_motion(painter, context, slide);
    if (slide->effects.grain > 0) {
        struct picture_painter *smooth = painter + 1;
        *smooth = *painter;
        painter->grainy = grain_painter(context, &smooth->base, slide->effects.grain,
                                        MAX(0, context->time - slide->began));
    }
    return &painter->base;
}
