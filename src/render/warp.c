#include "render/warp.h"

#include "base/picture.h"
#include "render/sample_margin.h"
#include "render/scratch.h"
#include "render/warp_groups.h"
#include "render/waves.h"

#include <math.h>
#include <string.h>

/* The kernels take a map's 255 for 255/256. */
#define TABLE_UNITS (2.0 * SUBPIXELS * 256 / 255)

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

static double overscan_of(const struct warp_source *source) {
    return MAX(1, source->overscan);
}

static double step_of(const struct warp_source *source, int axis) {
    return size_of(source->source_rect, axis) /
           (size_of(source->area, axis) * zoom_scale(source) * overscan_of(source));
}

/* The image's pixels for a displacement of the whole canvas, for an effect that goes as far as
 * `margin` of it. */
static double gain_of(const struct warp_source *source, const struct view *view, int turned,
                      double margin) {
    struct axis axis = view_axis(view, turned);
    double gain = MIN(axis.length * step_of(source, turned), MAX_DISPLACEMENT / MAX(margin, 1e-9));
    return axis.flipped ? -gain : gain;
}

/* Also leaves in `start` how far it moves what is black in the depth map. */
static void fill_parallax(struct warp *warp, const struct view *view, int turned) {
    const struct warp_source *source = &warp->source;
    const struct parallax *settings = &source->effects.parallax;
    struct warp_tables *tables = &warp->axes[turned];
    struct axis axis = view_axis(view, turned);
    double gain = gain_of(source, view, turned, settings->strength / 2);
    for (int i = 0; i < size_of(warp->rect, turned); i++) {
        double offset = viewpoint_offset(&source->viewpoint, axis, source->area, turned,
                                         start_of(warp->rect, turned) + i + 0.5);
        double parallax = settings->strength * offset * gain;
        tables->parallax[i] = table_entry(parallax * TABLE_UNITS);
        tables->start[i] = table_entry(-parallax * settings->focus * SUBPIXELS);
    }
}

/* Where each pixel along one axis looks when the maps are black. */
static void fill_positions(struct warp *warp, const struct paint_context *context, int turned) {
    const struct warp_source *source = &warp->source;
    const struct effects *effects = &source->effects;
    struct warp_tables *tables = &warp->axes[turned];
    struct axis axis = view_axis(context->view, turned);

    double toward = axis.viewer == AXIS_U ? effects->zoom.toward_x : effects->zoom.toward_y;
    toward = axis.flipped ? 1 - toward : toward;
    double step = tables->step = step_of(source, turned);
    double size = size_of(source->source_rect, turned), overscan = overscan_of(source);
    double first = (toward * size * (1 - (1 / zoom_scale(source))) / overscan) +
                   (size * (1 - (1 / overscan)) / 2) - source->shift[turned] + (0.5 * step) - 0.5;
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
        tables->start[i] = (int16_t)(position - (tables->source[i] * SUBPIXELS) + tables->start[i]);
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

const uint8_t *warp_map_row(const struct warp *warp, const struct image *map, struct span span,
                            void *staging) {
    if (!map || !map->pixels)
        return warp->white;
    int x = span.x - warp->rect.x;
    const int32_t *columns = warp->axes[0].source + x;
    const uint8_t *row = image_at(map, 0, warp->axes[1].source[span.y - warp->rect.y]);
    if (!warp->runs)
        return row + columns[0];
    uint8_t *zoomed = staging;
    if (fabs(warp->axes[0].step - 1) > 0.25) {
        for (int i = 0; i < span.count; i++)
            zoomed[i] = row[columns[i]];
        return zoomed;
    }
    for (int i = 0; i < span.count; i += 48)
        prefetch_ahead(row + columns[i], WARP_ROWS_AHEAD * map->stride);
    /* A gentle zoom seldom skips a pixel. Each copy writes over the spare end of the last. */
    const struct warp_run *run = warp->runs + warp->first_runs[x / WARP_BLOCK];
    const struct warp_run *end =
        warp->runs + warp->first_runs[(x + span.count + WARP_BLOCK - 1) / WARP_BLOCK];
    int32_t first = run->x;
#pragma GCC unroll 4
    for (; run < end; run++)
        memcpy(zoomed + (run->x - first), row + run->source, WARP_BLOCK);
    return zoomed + (x - first);
}

struct warp_row warp_row_of(const struct warp *warp, struct span span) {
    const struct warp_tables *rows = &warp->axes[1];
    int y = span.y - warp->rect.y;
    struct warp_row row = {.columns = &warp->columns,
                           .start_y = rows->start[y],
                           .parallax_y = rows->parallax[y],
                           .wave = {rows->wave[0][y], rows->wave[1][y]},
                           .is_calm = warp->source.effects.haze.preset == HAZE_NONE};
    row.cross[warp->crossed] = rows->cross[y];
    warp_row_aim(&row, warp, span, warp->source.colour, 0, 0);
    return row;
}

struct map_view warp_map_view(const struct warp *warp, struct span span, const struct image *map,
                              int x, int y) {
    return (struct map_view){
        .source = image_at(map, x + warp->axes[0].source[0] + (span.x - warp->rect.x),
                           y + warp->axes[1].source[span.y - warp->rect.y]),
        .stride = map->stride};
}

static void paint_blocks(const struct painter *base, struct scratch *scratch, struct span span,
                         uint32_t *out) {
    const struct warp *warp = (const void *)base;
    const struct warp_source *source = &warp->source;
    const struct image *map = source->haze ? source->haze : source->depth;
    struct warp_row row = warp_row_of(warp, span);
    row.haze = warp_map_row(warp, source->haze, span, scratch_take_row(scratch));
    row.depth = warp_map_row(warp, source->depth, span, scratch_take_row(scratch));
    row.groups = warp->groups;
    row.map_ahead = map && !warp->runs ? WARP_ROWS_AHEAD * map->stride : 0;
    scratch->kernels->warp(out, &row, span.count);
    scratch_return_rows(scratch, 2);
}

void warp_paint_blocks(const struct warp *warp, const struct painter *painter,
                       paint_function *paint_whole, struct scratch *scratch, struct span span,
                       uint32_t *out) {
    int right = warp->rect.x + warp->rect.width;
    while (span.count > 0) {
        int end = span.x + span.count;
        int before = warp->groups ? (span.x - warp->rect.x) % WARP_BLOCK : 0;
        int beyond = warp->groups && end < right ? (end - warp->rect.x) % WARP_BLOCK : 0;
        struct span part = {span.x, span.y, span.count - beyond};
        if (before == 0 && part.count > 0) {
            paint_whole(painter, scratch, part, out);
        } else {
            uint32_t pixels[WARP_BLOCK];
            struct span block = {span.x - before, span.y, MIN(WARP_BLOCK, right - span.x + before)};
            paint_whole(painter, scratch, block, pixels);
            part.count = MIN(span.count, block.count - before);
            memcpy(out, pixels + before, (size_t)part.count * sizeof *out);
        }
        out += part.count;
        span = span_after(span, part);
    }
}

static void paint(const struct painter *base, struct scratch *scratch, struct span span,
                  uint32_t *out) {
    warp_paint_blocks((const void *)base, base, paint_blocks, scratch, span, out);
}

static void fill_runs(struct warp *warp, const struct paint_context *context) {
    const int32_t *columns = warp->axes[0].source;
    int width = warp->rect.width, blocks = (width + WARP_BLOCK - 1) / WARP_BLOCK, count = 0;
    struct warp_run *runs = paint_allocate(context, (size_t)width, sizeof *runs);
    int *first_runs = paint_allocate(context, (size_t)blocks + 1, sizeof *first_runs);
    for (int x = 0; x < width; x++) {
        if (x % WARP_BLOCK == 0 || columns[x] != columns[x - 1] + 1)
            runs[count++] = (struct warp_run){x, columns[x]};
        first_runs[(x / WARP_BLOCK) + 1] = count;
    }
    warp->runs = runs;
    warp->first_runs = first_runs;
}

static void fill_columns(struct warp *warp, const struct paint_context *context) {
    const struct warp_tables *tables = &warp->axes[0];
    size_t width = (size_t)warp->rect.width + WARP_OVERRUN;
    warp->white = memset(paint_allocate(context, width, 1), 0xff, width);
    int16_t *skip = paint_allocate(context, width, sizeof *skip);
    bool skips = false;
    for (int i = 0; i < warp->rect.width; i++) {
        skip[i] = (int16_t)(tables->source[i] - tables->source[0] - i);
        skips = skips || skip[i] != 0;
    }
    warp->columns = (struct warp_columns){
        skip, tables->start, tables->parallax, {tables->wave[0], tables->wave[1]}, tables->cross};
    if (skips)
        fill_runs(warp, context);
}

/* From the settings and not from the tables, so that every part of a frame has the same. */
static struct warp_slopes slopes_of(const struct warp_source *source, const struct view *view,
                                    const struct waves *waves) {
    const struct parallax *parallax = &source->effects.parallax;
    struct axis along = view_axis(view, 0);
    struct warp_slopes slopes = {.scale = step_of(source, 0) - 1};
    for (int turned = 0; turned < 2; turned++) {
        struct axis axis = view_axis(view, turned);
        double max_offset = source->haze_share * waves_max_offset(waves, axis.viewer);
        double gain = fabs(gain_of(source, view, turned, max_offset));
        slopes.haze = hypot(slopes.haze, gain * max_offset / 255);
        slopes.waves[turned] = gain * source->haze_share *
                               waves_max_slope(waves, along.viewer, axis.viewer) / along.length;
        int start = start_of(source->area, turned), end = start + size_of(source->area, turned);
        double offset =
            MAX(fabs(viewpoint_offset(&source->viewpoint, axis, source->area, turned, start)),
                fabs(viewpoint_offset(&source->viewpoint, axis, source->area, turned, end)));
        slopes.depth =
            hypot(slopes.depth, parallax->strength * offset *
                                    gain_of(source, view, turned, parallax->strength / 2) / 255);
    }
    return slopes;
}

static struct rect whole_blocks(struct rect region, struct rect area) {
    int left = region.x - ((region.x - area.x) % WARP_BLOCK), right = region.x + region.width;
    int width = (right - left + WARP_BLOCK - 1) / WARP_BLOCK * WARP_BLOCK;
    width = MIN(width, MAX(right, area.x + area.width) - left);
    return (struct rect){left, region.y, width, region.height};
}

const struct warp *warp_create(const struct paint_context *context,
                               const struct warp_source *source, struct rect region) {
    if (!source->exact)
        region = whole_blocks(region, source->area);
    struct warp *warp = paint_allocate(context, 1, sizeof *warp);
    *warp = (struct warp){.base.paint = paint,
                          .source = *source,
                          .rect = region,
                          .crossed = view_is_sideways(context->view) ? 0 : 1};
    struct waves waves = waves_at(waves_of(&source->effects.haze), source->seconds);
    for (int turned = 0; turned < 2; turned++) {
        size_t count = (size_t)size_of(region, turned) + WARP_OVERRUN;
        int16_t *table = paint_allocate(context, 5 * count, sizeof *table);
        warp->axes[turned] = (struct warp_tables){
            .source = paint_allocate(context, count, sizeof(int32_t)),
            .start = table,
            .parallax = table + count,
            .wave = {table + (2 * count), table + (3 * count)},
            .cross = table + (4 * count),
        };
        if (source->effects.parallax.strength > 0)
            fill_parallax(warp, context->view, turned);
        fill_positions(warp, context, turned);
        if (waves.count > 0)
            fill_waves(warp, context->view, &waves, turned);
    }
    fill_columns(warp, context);
    if (!source->exact)
        warp->groups = warp_groups_create(context, &warp->columns, region.width,
                                          slopes_of(source, context->view, &waves));
    return warp;
}
