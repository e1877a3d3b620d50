#include "render/warp.h"

#include "base/picture.h"
#include "render/sample_margin.h"
#include "render/scratch.h"
#include "render/waves.h"

#include <math.h>
#include <string.h>

#define ROWS_AHEAD 3
#define RUN 8
/* The kernels take a map's 255 for 255/256. */
#define TABLE_UNITS (2.0 * SUBPIXELS * 256 / 255)

/* The tables of one turned axis, by position along it. */
struct warp_tables {
    int32_t *source;
    int16_t *start, *wave[2], *cross;
    int16_t parallax;
};

struct warp {
    struct painter base;
    struct warp_source source;
    struct rect rect;
    struct warp_tables axes[2];
    int crossed; /* the axis that the product of the `cross` tables moves */
    int16_t *skip;
    uint8_t *white;
};

static int16_t table_entry(double value) {
    return (int16_t)(value < 0 ? value - 0.5 : value + 0.5);
}

static int start_of(struct rect rect, int axis) {
    return axis == 0 ? rect.x : rect.y;
}

static int size_of(struct rect rect, int axis) {
    return axis == 0 ? rect.width : rect.height;
}

static double zoom_scale(const struct warp_source *source) {
    const struct zoom *zoom = &source->effects.zoom;
    return zoom->enabled ? zoom->from + ((zoom->to - zoom->from) * source->zoom_progress) : 1;
}

/* The image's pixels for each of the screen's. */
static double step_of(const struct warp_source *source, int axis) {
    return size_of(source->source_rect, axis) / (size_of(source->area, axis) * zoom_scale(source));
}

/* The image's pixels for a displacement of the whole canvas, for an effect that goes as far as
 * `margin` of it. */
static double gain_of(const struct warp_source *source, const struct view *view, int turned,
                      double margin) {
    struct axis axis = view_axis(view, turned);
    double gain = MIN(axis.length * step_of(source, turned), MAX_DISPLACEMENT / MAX(margin, 1e-9));
    return axis.flipped ? -gain : gain;
}

/* Where each pixel along one axis looks when the maps are black. */
static void fill_positions(struct warp *warp, const struct paint_context *context, int turned) {
    const struct warp_source *source = &warp->source;
    const struct effects *effects = &source->effects;
    struct warp_tables *tables = &warp->axes[turned];
    struct axis axis = view_axis(context->view, turned);

    double pointer = (axis.viewer == AXIS_U ? context->pointer_x : context->pointer_y) - 0.5;
    double parallax = effects->parallax.strength * CLAMP(pointer, -0.5, 0.5) *
                      gain_of(source, context->view, turned, effects->parallax.strength / 2);
    tables->parallax = table_entry(parallax * TABLE_UNITS);
    int at_black = table_entry(-parallax * effects->parallax.focus * SUBPIXELS);

    double toward = axis.viewer == AXIS_U ? effects->zoom.toward_x : effects->zoom.toward_y;
    toward = axis.flipped ? 1 - toward : toward;
    double step = step_of(source, turned);
    double first =
        (toward * size_of(source->source_rect, turned) * (1 - (1 / zoom_scale(source)))) +
        (0.5 * step) - 0.5;
    int skipped = start_of(warp->rect, turned) - start_of(source->area, turned);
    int last = (turned == 0 ? source->colour->width : source->colour->height) - 1;
    /* The bias keeps the position above zero, where a cast rounds down. */
    const int64_t bias = (int64_t)PICTURE_MAX_ROW * SUBPIXELS;
    for (int i = 0; i < size_of(warp->rect, turned); i++) {
        double exact = (first + ((skipped + i) * step)) * SUBPIXELS;
        int64_t position = (int64_t)(exact + 0.5 + (double)bias) - bias +
                           ((int64_t)start_of(source->source_rect, turned) * SUBPIXELS);
        position =
            CLAMP(position, -source->overhang * SUBPIXELS, (last + source->overhang) * SUBPIXELS);
        /* The nearest pixel, since the maps are read there. */
        tables->source[i] = (int32_t)((position + (SUBPIXELS / 2)) >> SUBPIXEL_BITS);
        tables->start[i] = (int16_t)(position - (tables->source[i] * SUBPIXELS) + at_black);
    }
}

static void fill_waves(struct warp *warp, const struct view *view, const struct waves *waves,
                       int turned) {
    const struct warp_source *source = &warp->source;
    struct warp_tables *tables = &warp->axes[turned];
    struct axis axis = view_axis(view, turned);
    int moves[2];
    double gain[2];
    for (int k = 0; k < 2; k++) {
        moves[k] = view_axis(view, k).viewer;
        gain[k] = source->haze_share * TABLE_UNITS *
                  gain_of(source, view, k, source->haze_share * waves_max_offset(waves, moves[k]));
    }
    /* The kernels keep the top half of the two tables' product. */
    double cross_gain = axis.viewer == AXIS_U ? INT16_MAX : 2 * gain[warp->crossed];
    double per_pixel = 1.0 / axis.length;
    for (int i = 0; i < size_of(warp->rect, turned); i++) {
        double position = (start_of(warp->rect, turned) + i + 0.5) * per_pixel;
        struct wave_sample sample =
            waves_sample(waves, axis.viewer, axis.flipped ? 1 - position : position);
        tables->wave[0][i] = table_entry(sample.shift[moves[0]] * gain[0]);
        tables->wave[1][i] = table_entry(sample.shift[moves[1]] * gain[1]);
        tables->cross[i] = table_entry(sample.cross * cross_gain);
    }
}

static const uint8_t *map_row(const struct warp *warp, const struct image *map, struct span at,
                              void *staging) {
    if (!map || !map->pixels)
        return warp->white;
    const int32_t *columns = warp->axes[0].source + at.x;
    const uint8_t *row = image_at(map, 0, warp->axes[1].source[at.y]);
    if (!warp->source.effects.zoom.enabled)
        return row + columns[0];
    uint8_t *zoomed = staging;
#pragma GCC unroll 4
    for (int i = 0; i < at.count; i += RUN) {
        /* A gentle zoom seldom skips a pixel, so most runs can be copied whole. */
        if (i + RUN <= at.count && columns[i + RUN - 1] == columns[i] + RUN - 1) {
            memcpy(zoomed + i, row + columns[i], RUN);
            continue;
        }
        for (int k = i; k < MIN(i + RUN, at.count); k++)
            zoomed[k] = row[columns[k]];
    }
    return zoomed;
}

static struct warp_axis row_axis(const struct warp *warp, int turned, struct span at) {
    const struct warp_tables *columns = &warp->axes[0], *rows = &warp->axes[1];
    return (struct warp_axis){
        columns->wave[turned] + at.x, columns->cross + at.x, rows->wave[turned][at.y],
        (int16_t)(turned == warp->crossed ? rows->cross[at.y] : 0), warp->axes[turned].parallax};
}

static void paint(const struct painter *base, struct scratch *scratch, struct span span,
                  uint32_t *out) {
    const struct warp *warp = (const void *)base;
    const struct warp_source *source = &warp->source;
    const struct image *map = source->haze ? source->haze : source->depth;
    struct span at = {span.x - warp->rect.x, span.y - warp->rect.y, span.count};
    struct warp_row row = {
        .source =
            pixels_at(source->colour, warp->axes[0].source[0] + at.x, warp->axes[1].source[at.y]),
        .stride = (int16_t)(source->colour->stride / 4),
        .skip = warp->skip + at.x,
        .start_x = warp->axes[0].start + at.x,
        .start_y = warp->axes[1].start[at.y],
        .x = row_axis(warp, 0, at),
        .y = row_axis(warp, 1, at),
        .haze = map_row(warp, source->haze, at, scratch_take_row(scratch)),
        .depth = map_row(warp, source->depth, at, scratch_take_row(scratch)),
        .source_ahead = ROWS_AHEAD * source->colour->stride,
        .map_ahead = map && !source->effects.zoom.enabled ? ROWS_AHEAD * map->stride : 0,
    };
    scratch->kernels->warp(out, &row, span.count);
    scratch_return_rows(scratch, 2);
}

const struct painter *warp_painter(const struct paint_context *context,
                                   const struct warp_source *source, struct rect region) {
    struct warp *warp = paint_allocate(context, 1, sizeof *warp);
    *warp = (struct warp){.base.paint = paint,
                          .source = *source,
                          .rect = region,
                          .crossed = view_is_sideways(context->view) ? 0 : 1};
    struct waves waves = waves_at(waves_of(&source->effects.haze), source->seconds);
    for (int turned = 0; turned < 2; turned++) {
        size_t count = (size_t)size_of(region, turned) + WARP_OVERRUN;
        int16_t *table = paint_allocate(context, 4 * count, sizeof *table);
        warp->axes[turned] = (struct warp_tables){
            .source = paint_allocate(context, count, sizeof(int32_t)),
            .start = table,
            .wave = {table + count, table + (2 * count)},
            .cross = table + (3 * count),
        };
        fill_positions(warp, context, turned);
        if (waves.count > 0)
            fill_waves(warp, context->view, &waves, turned);
    }
    size_t width = (size_t)region.width + WARP_OVERRUN;
    warp->white = memset(paint_allocate(context, width, 1), 0xff, width);
    warp->skip = paint_allocate(context, width, sizeof *warp->skip);
    for (int i = 0; i < region.width; i++)
        warp->skip[i] = (int16_t)(warp->axes[0].source[i] - warp->axes[0].source[0] - i);
    return &warp->base;
}
