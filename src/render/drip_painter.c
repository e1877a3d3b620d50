#include "render/drip_painter.h"

#include <string.h>

#define BATCH 96
#define ROWS_AHEAD 2
#define MAX_PREFETCHED 512
#define PIXELS_PER_CACHE_LINE 16

typedef uint16_t lanes __attribute__((vector_size(16)));
typedef int16_t signed_lanes __attribute__((vector_size(16)));
typedef uint32_t quad __attribute__((vector_size(16)));
typedef uint64_t pairs __attribute__((vector_size(16)));

/* pixel_mix for four pixels. Both lanes of a pixel hold its weight. */
static inline lanes mix_lanes(lanes a, lanes b, lanes weight) {
    lanes even = (a << 8) + (((b & 0xff) - (a & 0xff)) * weight) + 128;
    lanes odd = (a & 0xff00) + (((b >> 8) - (a >> 8)) * weight) + 128;
    return even >> 8 | (odd & 0xff00);
}

static inline quad load_quad(const void *at) {
    quad values;
    memcpy(&values, at, sizeof values);
    return values;
}

static inline quad load_pairs(const uint32_t *first, const uint32_t *second) {
    uint64_t low = 0, high = 0;
    memcpy(&low, first, sizeof low);
    memcpy(&high, second, sizeof high);
    return (quad)(pairs){low, high};
}

/* The runs break a row into parts too short for the processor to fetch ahead along by itself. */
static inline void prefetch_below(const uint32_t *pixels, int count, ptrdiff_t stride) {
    for (int i = 0; count < MAX_PREFETCHED && i < count; i += PIXELS_PER_CACHE_LINE)
        prefetch_ahead(pixels + i, ROWS_AHEAD * stride);
}

/* The old slide, for one span of the frame. */
struct stretch {
    const struct kernels *kernels;
    ptrdiff_t stride;
    /* A drip across the rows shows a mix of two of them. */
    const uint32_t *upper, *lower;
    uint8_t weight;
    /* One along the rows shows `upper`, from its pixel `first` to `last`, by these tables. */
    const int32_t *sources;
    const uint32_t *weights;
    int first, last;
};

static void resample(const struct stretch *stretch, int skip, int count, uint32_t *out) {
    const int32_t *sources = stretch->sources + skip;
    const uint32_t *weights = stretch->weights + skip, *pixels = stretch->upper;
    ptrdiff_t first = stretch->first;
    int end = count - 1, last = stretch->last, i = 0;
    bool has_next = sources[end] < last;
    prefetch_below(pixels + (sources[0] - first), count, stretch->stride);
    /* Far from the edge, the picture only slides. */
    if (has_next && sources[end] - sources[0] == end && weights[end] == weights[0]) {
        pixels += sources[0] - first;
        stretch->kernels->mix(out, pixels, pixels + 1, count, (uint8_t)weights[0]);
        return;
    }
    for (; has_next && i + 4 <= count; i += 4) {
        quad low = load_pairs(pixels + (sources[i] - first), pixels + (sources[i + 1] - first));
        quad high =
            load_pairs(pixels + (sources[i + 2] - first), pixels + (sources[i + 3] - first));
        lanes mixed = mix_lanes((lanes)__builtin_shufflevector(low, high, 0, 2, 4, 6),
                                (lanes)__builtin_shufflevector(low, high, 1, 3, 5, 7),
                                (lanes)load_quad(weights + i));
        memcpy(out + i, &mixed, sizeof mixed);
    }
    for (; i < count; i++)
        out[i] = pixel_mix(pixels[sources[i] - first], pixels[MIN(sources[i] + 1, last) - first],
                           weights[i] & 0xff);
}

/* `part` lies within `span`, for which `stretch` was made. */
static void stretch_part(const struct stretch *stretch, struct span span, struct span part,
                         uint32_t *out) {
    int skip = part.x - span.x;
    if (!stretch->sources) {
        prefetch_below(stretch->lower + skip, part.count, stretch->stride);
        stretch->kernels->mix(out, stretch->upper + skip, stretch->lower + skip, part.count,
                              stretch->weight);
        return;
    }
    for (int i = 0; i < part.count; i += BATCH)
        resample(stretch, skip + i, MIN(BATCH, part.count - i), out + i);
}

static struct stretch stretch_for(const struct transition_painter *painter, struct scratch *scratch,
                                  struct span span, uint32_t *row) {
    const struct drip_pose *pose = painter->pose;
    int end = painter->plan->travel - 1;
    struct stretch stretch = {.kernels = scratch->kernels, .stride = painter->old.painter->stride};
    if (painter->plan->axis == 0) {
        stretch.sources = pose->sources + (span.x - pose->region.x);
        stretch.weights = pose->weights + (span.x - pose->region.x);
        stretch.first = stretch.sources[0];
        stretch.last = MIN(stretch.sources[span.count - 1] + 1, end);
        struct span read = {stretch.first, span.y, stretch.last - stretch.first + 1};
        stretch.upper = painter_pixels(painter->old.painter, scratch, read, row);
        return stretch;
    }
    int y = span.y - pose->region.y;
    int first = pose->sources[y], last = MIN(first + 1, end);
    struct cached_rows old = scratch_cached_rows(scratch, &painter->old, span, first, last);
    stretch.upper = old.rows[0] + old.skip;
    stretch.lower = old.rows[last - first] + old.skip;
    stretch.weight = (uint8_t)pose->weights[y];
    return stretch;
}

static inline signed_lanes clamp_lanes(signed_lanes values, int16_t low, int16_t high) {
    values += (low - values) & (values < low);
    return values + ((high - values) & (values > high));
}

/* The nodes' values on one of a cell's sides, `y` pixels down it. */
struct side {
    int16_t depth, shadow, facing;
};

static inline struct side side_at(const struct drip_node *top, ptrdiff_t stride, int y, int bits) {
    const struct drip_node *bottom = top + stride;
    return (struct side){
        .depth = (int16_t)-(top->distance + ((bottom->distance - top->distance) * y >> bits)),
        .shadow = (int16_t)(top->shadow + ((bottom->shadow - top->shadow) * y >> bits)),
        .facing = (int16_t)(top->facing + ((bottom->facing - top->facing) * y >> bits)),
    };
}

static inline signed_lanes between(int16_t left, int16_t right, lanes x, int bits) {
    return left + ((signed_lanes)(x * (uint16_t)(right - left)) >> bits);
}

/* A highlight just within the edge makes the paint look rounded. */
static inline lanes shine_at(signed_lanes depth, lanes facing, uint16_t width, uint16_t factor) {
    lanes within = (lanes)clamp_lanes(depth, 0, (int16_t)width);
    lanes hump = (within * factor >> 8) * ((width - within) * factor >> 8) >> 6;
    return (hump * hump >> 8) * facing >> 8;
}

/* The rows start at `part`. Up to three pixels past its end are read, and written. */
static void shade_part(const struct drip_pose *pose, struct span part, int shows,
                       const uint32_t *old, const uint32_t *new, uint32_t *out) {
    const struct drip_grid grid = pose->grid;
    const lanes black = {0}, white = ~black, steps = {0, 0, 1, 1, 2, 2, 3, 3};
    int bits = grid.bits, size = 1 << bits, y = part.y & (size - 1);
    uint16_t width = (uint16_t)pose->shine_width, factor = (uint16_t)(UINT16_MAX / width);
    const struct drip_node *node = grid.nodes + (((part.y >> bits) - grid.cells.y) * grid.stride) +
                                   ((part.x >> bits) - grid.cells.x);
    struct side right = side_at(node, grid.stride, y, bits);
    for (int start = -(part.x & (size - 1)); start < part.count; start += size) {
        struct side left = right;
        right = side_at(++node, grid.stride, y, bits);
        for (int i = MAX(0, start); i < MIN(part.count, start + size); i += 4) {
            lanes x = steps + (uint16_t)(i - start), pixels = black;
            if (shows & SHOWS_OLD)
                pixels = mix_lanes((lanes)load_quad(old + i), black,
                                   (lanes)between(left.shadow, right.shadow, x, bits));
            if (shows & SHOWS_NEW) {
                signed_lanes depth = between(left.depth, right.depth, x, bits);
                lanes facing = (lanes)between(left.facing, right.facing, x, bits);
                lanes lit = mix_lanes((lanes)load_quad(new + i), white,
                                      shine_at(depth, facing, width, factor));
                int16_t half = (int16_t)((CELL_UNITS / 2) >> bits);
                lanes coverage = (lanes)(clamp_lanes(depth, (int16_t)-half, half) + half) << bits;
                pixels = shows & SHOWS_OLD ? mix_lanes(pixels, lit, coverage) : lit;
            }
            memcpy(out + i, &pixels, sizeof pixels);
        }
    }
}

/* The longest part from `x` on that shows the same things, and those things. */
static struct span next_part(const struct transition_painter *painter, struct span span, int x,
                             int *shows) {
    const struct drip_pose *pose = painter->pose;
    const struct transition_plan *plan = painter->plan;
    struct rect band = pose->band;
    int end = span.x + span.count;
    if (!rect_contains(band, x, span.y)) {
        bool before = plan->axis ? span.y < band.y : x < band.x;
        *shows = before != plan->backward ? SHOWS_NEW : SHOWS_OLD;
        return span_between(span, x, before && plan->axis == 0 ? band.x : end);
    }
    const struct drip_grid *grid = &pose->grid;
    const uint8_t *row = grid->shows + (((span.y >> grid->bits) - grid->cells.y) * grid->stride);
    end = MIN(end, band.x + band.width);
    int cell = (x >> grid->bits) - grid->cells.x, last = ((end - 1) >> grid->bits) - grid->cells.x;
    *shows = row[cell];
    while (cell <= last && row[cell] == *shows)
        cell++;
    return span_between(span, x, MIN(end, (cell + grid->cells.x) << grid->bits));
}

void drip_paint(const struct painter *base, struct scratch *scratch, struct span span,
                uint32_t *out) {
    const struct transition_painter *painter = (const void *)base;
    const struct drip_pose *pose = painter->pose;
    uint32_t *new_row = scratch_take_row(scratch), *old_row = scratch_take_row(scratch);
    uint32_t *stretched = scratch_take_row(scratch), *shaded = scratch_take_row(scratch);
    struct stretch stretch = {0};
    /* Each slide is painted once for the rest of the span, when it is first needed. */
    struct span old_span = {0}, new_span = {0};
    const uint32_t *new = NULL;
    for (int x = span.x, shows = 0; x < span.x + span.count;) {
        struct span part = next_part(painter, span, x, &shows);
        struct span rest = span_between(span, x, span.x + span.count);
        uint32_t *to = out + (x - span.x);
        x += part.count;
        if (shows == SHOWS_NEW && !rect_contains(pose->band, part.x, part.y)) {
            painter_paint(painter->slide, scratch, part, to);
            continue;
        }
        if (shows & SHOWS_OLD && old_span.count == 0) {
            old_span = rest;
            stretch = stretch_for(painter, scratch, old_span, old_row);
        }
        if (shows & SHOWS_NEW && !new) {
            new_span = span_within(rest, pose->band);
            new = painter_pixels(painter->slide, scratch, new_span, new_row);
        }
        if (shows & SHOWS_NEW)
            prefetch_below(new + (part.x - new_span.x), part.count, painter->slide->stride);
        if (shows == SHOWS_OLD) {
            stretch_part(&stretch, old_span, part, to);
            continue;
        }
        if (shows == SHOWS_NEW) {
            memcpy(to, new + (part.x - new_span.x), (size_t)part.count * sizeof *to);
            continue;
        }
        if (shows & SHOWS_OLD)
            stretch_part(&stretch, old_span, part, stretched);
        shade_part(pose, part, shows, stretched,
                   shows & SHOWS_NEW ? new + (part.x - new_span.x) : stretched, shaded);
        memcpy(to, shaded, (size_t)part.count * sizeof *to);
    }
    scratch_return_rows(scratch, 4);
}
