#include "render/picture_painter.h"

#include "render/warp.h"

#include <string.h>
#include <wchar.h>

struct picture_painter {
    struct painter base;
    const struct picture *picture;
    struct rect moving;
    const struct painter *warp; /* for `moving`, unless that is empty */
};

typedef void part_painter(const struct picture_painter *painter, struct scratch *scratch,
                          struct span span, uint32_t *out);

/* Paints `inside` where the span crosses `rect`, and `outside` on either side of that. */
static void paint_split(struct rect rect, part_painter *inside, part_painter *outside,
                        const struct picture_painter *painter, struct scratch *scratch,
                        struct span span, uint32_t *out) {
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
    painter_paint(painter->warp, scratch, span, out);
}

static void paint_loaded(const struct picture_painter *painter, struct scratch *scratch,
                         struct span span, uint32_t *out) {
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
    if (span_within(span, painter->picture->loaded_rect).count < span.count ||
        span_within(span, painter->moving).count > 0)
        return NULL;
    return still_pixels(painter->picture, span);
}

const struct painter *picture_painter(const struct paint_context *context,
                                      const struct scene_slide *slide, struct rect region) {
    const struct picture *picture = slide_picture(slide);
    struct picture_painter *painter = paint_allocate(context, 1, sizeof *painter);
    *painter = (struct picture_painter){
        .base = {.paint = paint, .find = find, .stride = picture->colour.stride},
        .picture = picture,
        .moving = rect_intersect(slide_moving_area(slide, context->view), region),
    };
    if (rect_is_empty(painter->moving))
        return &painter->base;

    const struct effects *effects = &slide->effects;
    usec elapsed = MAX(0, context->time - slide->began);
    struct warp_source source = {
        .colour = &picture->colour,
        .haze = effects->haze.preset != HAZE_NONE && picture->haze.pixels ? &picture->haze : NULL,
        .depth = effects->parallax.strength > 0 && picture->depth.pixels ? &picture->depth : NULL,
        .area = picture->area,
        .source_rect = picture->source_rect,
        .haze_share = 1,
        .effects = *effects,
        .seconds = usec_to_seconds(elapsed),
        .zoom_progress =
            elapsed < slide->zoom_length ? (double)elapsed / (double)slide->zoom_length : 1,
    };
    painter->warp = warp_painter(context, &source, painter->moving);
    return &painter->base;
}
