/* The wisps are the ridges of a noise that is drawn out upward, bent by a second noise, and cut
 * into puffs by a third. They are worked out on a coarse grid, once for each frame. */
#include "render/steam.h"

#include "render/sample_margin.h"
#include "render/scratch.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* On a screen whose shorter side is 1080. */
#define NODE_SPACING 6
#define RISE 85.0 /* pixels a second */

#define COLOUR 0xf4f2ee

static_assert(2 * MAX_STEAM_MARGIN <= SCRATCH_MARGIN, "a span and its margins must fit a row");

struct steam_painter {
    struct painter base;
    const struct warp *warp;
    struct rect rect;
    struct cached_painter ground;
    int blur, spacing;
    struct rect nodes; /* in steps of `spacing` across the turned canvas */
    uint8_t *density;
    uint32_t ink[256]; /* premultiplied, by density */
    uint8_t blur_share[256];
};

static float lattice(uint32_t x, uint32_t y) {
    uint32_t hash = (x * 0x9e3779b1U) ^ (y * 0x85ebca77U);
    hash = (hash ^ (hash >> 15)) * 0x2c1b3c6dU;
    return (float)((hash ^ (hash >> 13)) & 0xffff) / 0xffff;
}

static float ease(float share) {
    share = CLAMP(share, 0, 1);
    return share * share * (3 - (2 * share));
}

/* From 0 to 1, and smooth. Both places are above zero. */
static float noise(double x, double y) {
    uint32_t left = (uint32_t)(int64_t)x, top = (uint32_t)(int64_t)y;
    float across = ease((float)(x - (double)(int64_t)x)),
          down = ease((float)(y - (double)(int64_t)y));
    float above = lattice(left, top), below = lattice(left, top + 1);
    above += (lattice(left + 1, top) - above) * across;
    below += (lattice(left + 1, top + 1) - below) * across;
    return above + ((below - above) * down);
}

static float ridge(float value, float width) {
    float nearness = MAX(0, 1 - (fabsf(value - 0.5F) / width));
    return ease(nearness);
}

/* At a place on a screen whose shorter side is 1080, `risen` pixels after the start. */
static float density_at(double x, double y, double risen) {
    x += 1000;
    y += 1000;
    double bend = (150 * noise(x / 190, (y + (0.7 * risen)) / 150)) +
                  (44 * noise((x / 64) + 40, (y + (1.25 * risen)) / 58));
    float strands = ridge(noise((x + bend) / 72, (y + risen) / 300), 0.3F);
    float threads = ridge(noise(((x + bend) / 36) + 90, (y + (1.15 * risen)) / 190), 0.22F);
    float puffs = noise(((x + bend) / 110) + 200, (y + (0.9 * risen)) / 170);
    return (0.25F + (0.75F * ease(puffs * 1.15F))) *
           (0.22F + (0.53F * strands) + (0.25F * threads));
}

static void fill_nodes(struct steam_painter *painter, const struct view *view) {
    const struct warp_source *source = &painter->warp->source;
    double pace = source->effects.haze.speed / STEAM_SPEED;
    double risen = 1e9 + (RISE * source->seconds * (isnan(pace) ? 1 : pace));
    struct axis axes[2] = {view_axis(view, 0), view_axis(view, 1)};
    double scale = view_scale(view), place[2] = {0};
    uint8_t *density = painter->density;
    for (int row = 0; row < painter->nodes.height; row++) {
        for (int column = 0; column < painter->nodes.width; column++) {
            int at[2] = {painter->nodes.x + column, painter->nodes.y + row};
            for (int i = 0; i < 2; i++) {
                double position = (at[i] * painter->spacing) + 0.5;
                place[axes[i].viewer] =
                    (axes[i].flipped ? axes[i].length - position : position) / scale;
            }
            *density++ = (uint8_t)(255 * density_at(place[0], place[1], fabs(risen)));
        }
    }
}

/* Also gives each pixel of `blurred` the share of it that is to be seen. */
static void make_wisps(const struct steam_painter *painter, struct span span, const uint8_t *map,
                       uint32_t *ink, uint32_t *blurred) {
    int spacing = painter->spacing, down = span.y % spacing;
    const uint8_t *above =
        painter->density +
        ((ptrdiff_t)((span.y / spacing) - painter->nodes.y) * painter->nodes.width) +
        ((span.x / spacing) - painter->nodes.x);
    const uint8_t *below = above + painter->nodes.width;
    int unit = 65536 / (spacing * spacing);
    for (int i = 0, across = span.x % spacing; i < span.count; across = 0, above++, below++) {
        int left = (above[0] * (spacing - down)) + (below[0] * down);
        int slope = ((above[1] * (spacing - down)) + (below[1] * down) - left) * unit;
        int value = (left * spacing * unit) + (slope * across);
        for (int end = MIN(span.count, i + spacing - across); i < end; i++, value += slope) {
            int density = (value >> 8) * map[i] >> 16;
            ink[i] = painter->ink[density];
            ((uint8_t *)&blurred[i])[3] = painter->blur_share[density];
        }
    }
}

/* Five pixels each way, `blur` apart. `out` has room for the margin on both sides. */
static void blur(const struct steam_painter *painter, struct scratch *scratch, struct span span,
                 uint32_t *sharp, uint32_t *out) {
    const struct kernels *kernels = scratch->kernels;
    struct rect area = painter->ground.area;
    int margin = 2 * painter->blur, size = span.count + (2 * margin);
    struct span wide = span_within((struct span){span.x - margin, span.y, size}, area);
    struct cached_rows rows =
        scratch_cached_rows(scratch, &painter->ground, wide, span.y - margin, span.y + margin);
    const uint32_t *taps[5];
    for (int i = 0; i < 5; i++) {
        int y = CLAMP(span.y + ((i - 2) * painter->blur), area.y, area.y + area.height - 1);
        taps[i] = rows.rows[y - span.y + margin] + rows.skip;
    }
    memcpy(sharp, taps[2] + (span.x - wide.x), (size_t)span.count * sizeof *out);

    uint32_t *column = scratch_take_row(scratch), *inner = column + (wide.x - span.x + margin);
    kernels->mix(inner, taps[0], taps[4], wide.count, 128);
    kernels->mix(out, taps[1], taps[3], wide.count, 128);
    kernels->mix(out, out, taps[2], wide.count, 96);
    kernels->mix(inner, inner, out, wide.count, 192);
    for (uint32_t *at = column; at < inner; at++)
        *at = *inner;
    for (uint32_t *at = inner + wide.count; at < column + size; at++)
        *at = at[-1];
    kernels->mix(out, column, column + painter->blur, size - painter->blur, 128);
    kernels->mix(column, out, out + painter->blur, size - margin, 128);
    kernels->mix(out, column, column + margin, span.count, 128);
    scratch_return_rows(scratch, 1);
}

static void paint_steam(const struct steam_painter *painter, struct scratch *scratch,
                        struct span span, uint32_t *out) {
    uint32_t *row = scratch_take_row(scratch), *blurred = scratch_take_row(scratch);
    uint32_t *ink = scratch_take_row(scratch);
    const uint8_t *map =
        warp_map_row(painter->warp, painter->warp->source.haze, span, scratch_take_row(scratch));
    blur(painter, scratch, span, row, blurred);
    make_wisps(painter, span, map, ink, blurred);
    scratch->kernels->cover(row, blurred, span.count);
    scratch->kernels->blend(row, ink, span.count, 255, false);
    memcpy(out, row, (size_t)span.count * sizeof *out);
    scratch_return_rows(scratch, 4);
}

static void paint(const struct painter *base, struct scratch *scratch, struct span span,
                  uint32_t *out) {
    const struct steam_painter *painter = (const void *)base;
    struct span inside = span_within(span, painter->rect), after = span_after(span, inside);
    painter_paint(painter->ground.painter, scratch, span_before(span, inside), out);
    if (inside.count > 0)
        paint_steam(painter, scratch, inside, out + (inside.x - span.x));
    painter_paint(painter->ground.painter, scratch, after, out + (after.x - span.x));
}

const struct painter *steam_painter(const struct paint_context *context,
                                    const struct painter *ground, const struct warp *warp,
                                    struct rect rect, struct rect readable) {
    if (rect_is_empty(rect))
        return ground;
    int margin = sample_margin_of_steam(context->view);
    int spacing = CLAMP((int)lround(NODE_SPACING * view_scale(context->view)), 1, 16);
    struct steam_painter *painter = paint_allocate(context, 1, sizeof *painter);
    *painter = (struct steam_painter){
        .base.paint = paint,
        .warp = warp,
        .rect = rect,
        .ground = {.painter = ground,
                   .area = rect_intersect(rect_grow(rect, margin), readable),
                   .depth = (2 * margin) + 1,
                   .cache = (*context->cache_count)++,
                   .origin = context->origin},
        .blur = margin / 2,
        .spacing = spacing,
        .nodes = {rect.x / spacing, rect.y / spacing, (rect.width / spacing) + 3,
                  (rect.height / spacing) + 3},
    };
    painter->density = paint_allocate(context, (size_t)painter->nodes.width, painter->nodes.height);
    fill_nodes(painter, context->view);
    double thickness = warp->source.effects.haze.opacity;
    for (int density = 0; density < 256; density++) {
        painter->ink[density] = pixel_mix(0, 0xff000000 | COLOUR, (uint32_t)(density * thickness));
        painter->blur_share[density] = (uint8_t)MIN(255, 3 * density);
    }
    return &painter->base;
}
