#include "render/painter.h"

#include <math.h>
#include <string.h>
#include <wchar.h>

struct rect slide_moving_area(const struct scene_slide *slide, const struct view *view) {
    const struct picture *picture = slide->picture;
    const struct effects *effects = &slide->effects;
    struct rect area = picture->loaded_rect;
    if (effects->zoom.enabled || effects->parallax.strength > 0)
        return area;
    if (effects->haze.preset == HAZE_NONE)
        return (struct rect){0};
    if (effects->haze.preset == HAZE_WATER) {
        int horizon = (int)floor(effects->haze.horizon * view->height);
        struct rect below = {0, horizon, view->width, view->height - horizon};
        area = rect_intersect(area, view_turn(view, below));
    }
    return picture->haze.pixels ? rect_intersect(area, picture->hazy) : area;
}

void slide_prepare(struct slide_painter *painter, const struct painting *painting,
                   const struct scene_slide *slide, struct rect region) {
    const struct scene *scene = painting->scene;
    const struct picture *picture = slide->picture;
    const struct effects *effects = &slide->effects;
    usec elapsed = MAX(0, scene->time - slide->began);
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
    painter->picture = picture;
    painter->shown = picture->loaded_rect;
    warp_prepare(&painter->warp, painting, &source,
                 rect_intersect(slide_moving_area(slide, &scene->view), region));
    painter->overlays = overlays_prepare(painting, slide, region);
}

/* Paints `inside` where the span crosses `rect`, and `outside` on either side of that. */
static void paint_split(struct rect rect, span_painter *inside, span_painter *outside,
                        const void *data, struct brush *brush, struct span span, uint32_t *out) {
    struct span middle = span_within(span, rect);
    int before = middle.count > 0 ? middle.x - span.x : span.count;
    int done = before + middle.count;
    if (before > 0)
        outside(data, brush, (struct span){span.x, span.y, before}, out);
    if (middle.count > 0)
        inside(data, brush, middle, out + before);
    if (done < span.count)
        outside(data, brush, (struct span){span.x + done, span.y, span.count - done}, out + done);
}

static void paint_background(const void *data, struct brush *brush, struct span span,
                             uint32_t *out) {
    const struct slide_painter *painter = data;
    /* libc's only fill of 32-bit words. */
    wmemset((wchar_t *)out, (wchar_t)painter->picture->background, (size_t)span.count);
}

static void paint_backdrop(const void *data, struct brush *brush, struct span span, uint32_t *out) {
    const struct picture *picture = ((const struct slide_painter *)data)->picture;
    struct rect area = picture->backdrop_area;
    memcpy(out, pixels_at(&picture->backdrop, span.x - area.x, span.y - area.y),
           (size_t)span.count * sizeof *out);
}

static void paint_bars(const void *data, struct brush *brush, struct span span, uint32_t *out) {
    const struct slide_painter *painter = data;
    paint_split(painter->picture->backdrop_area, paint_backdrop, paint_background, data, brush,
                span, out);
}

static const uint32_t *still_pixels(const struct slide_painter *painter, struct span span) {
    return pixels_at(&painter->picture->colour, span.x - painter->shown.x,
                     span.y - painter->shown.y);
}

static void paint_still(const void *data, struct brush *brush, struct span span, uint32_t *out) {
    const struct slide_painter *painter = data;
    const uint32_t *from = still_pixels(painter, span);
    prefetch_narrow(from, span.count, painter->picture->colour.stride);
    memcpy(out, from, (size_t)span.count * sizeof *out);
}

static void paint_moving(const void *data, struct brush *brush, struct span span, uint32_t *out) {
    warp_paint(&((const struct slide_painter *)data)->warp, brush, span, out);
}

static void paint_picture(const void *data, struct brush *brush, struct span span, uint32_t *out) {
    const struct slide_painter *painter = data;
    paint_split(painter->warp.rect, paint_moving, paint_still, data, brush, span, out);
}

static void paint_ground(const void *data, struct brush *brush, struct span span, uint32_t *out) {
    const struct slide_painter *painter = data;
    paint_split(painter->shown, paint_picture, paint_bars, data, brush, span, out);
}

void slide_paint(const void *data, struct brush *brush, struct span span, uint32_t *out) {
    const struct slide_painter *painter = data;
    overlays_paint(&painter->overlays, paint_ground, data, brush, brush->rows[ROW_SLIDE], span,
                   out);
}

const uint32_t *slide_pixels(const struct slide_painter *painter, struct brush *brush,
                             struct span span, uint32_t *scratch) {
    if (span_within(span, painter->shown).count == span.count &&
        span_within(span, painter->warp.rect).count == 0 &&
        overlays_extent(&painter->overlays, span).count == 0)
        return still_pixels(painter, span);
    slide_paint(painter, brush, span, scratch);
    return scratch;
}
