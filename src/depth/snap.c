/*
 * An estimate is right on level ground and wrong on its ramps, where an edge has been blurred. So
 * the level ground is spread over the ramps by a smoothing that stops at the picture's edges (the
 * fast global smoother of Min and others, 2014). Where the picture has no edge, a ramp stays, and
 * stretches where a wrong cut would tear. A median that favours like colours then removes specks.
 */
#include "depth/snap.h"

#include <math.h>
#include <stdlib.h>

/* The smoothing works at about this size. */
#define WORKING_SIDE 1024
/* In depths across the picture's longer side. A floor has a slope of 1 or 2. */
#define TRUSTED_SLOPE 3.5F
#define SMOOTHING_REACH 0.05F /* of the longer side */
#define SMOOTHING_PASSES 3
#define COLOUR_SPREAD 7.0F
#define MEDIAN_COLOUR_SPREAD 22.0F
#define MEDIAN_RADIUS 3
#define MEDIAN_RANGE 5
#define OUTLIERS 0.003

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static bool normalise(struct grid *estimate) {
    size_t count = (size_t)estimate->width * estimate->height;
    for (size_t i = 0; i < count; i++)
        estimate->values[i] = isfinite(estimate->values[i]) ? estimate->values[i] : 0;
    g_autofree float *sorted = g_memdup2(estimate->values, count * sizeof(float));
    qsort(sorted, count, sizeof *sorted, compare_floats);
    size_t skipped = (size_t)((double)count * OUTLIERS);
    double low = sorted[skipped], range = (double)sorted[count - 1 - skipped] - low;
    if (range <= 1e-4 * fabs(low))
        return false;
    for (size_t i = 0; i < count; i++)
        estimate->values[i] = (float)CLAMP((estimate->values[i] - low) / range, 0, 1);
    return true;
}

static float value_at(const struct grid *grid, int x, int y) {
    return *grid_at(grid, CLAMP(x, 0, grid->width - 1), CLAMP(y, 0, grid->height - 1));
}

/* The depth, and how far it is trusted. */
static struct grid with_trust(const struct grid *estimate) {
    enum { REACH = 3 };
    struct grid both = grid_create(estimate->width, estimate->height, 2);
    float scale = (float)MAX(estimate->width, estimate->height) / REACH / TRUSTED_SLOPE;
    for (int y = 0; y < both.height; y++) {
        for (int x = 0; x < both.width; x++) {
            float own = value_at(estimate, x, y), most = 0;
            for (int i = 0; i < 9; i++)
                most = fmaxf(most, fabsf(own - value_at(estimate, x + (REACH * ((i % 3) - 1)),
                                                        y + (REACH * ((i / 3) - 1)))));
            float square = most * scale * most * scale;
            grid_at(&both, x, y)[0] = own;
            grid_at(&both, x, y)[1] = 1e-3F + (0.999F / (1 + (square * square)));
        }
    }
    return both;
}

static struct grid shrink(const struct image *picture, int factor) {
    struct grid small = grid_create((picture->width + factor - 1) / factor,
                                    (picture->height + factor - 1) / factor, 3);
    for (int y = 0; y < small.height * factor; y++) {
        for (int x = 0; x < small.width * factor; x++) {
            const uint8_t *pixel =
                image_at(picture, MIN(x, picture->width - 1), MIN(y, picture->height - 1));
            for (int c = 0; c < 3; c++)
                grid_at(&small, x / factor, y / factor)[c] +=
                    (float)pixel[c] / (float)(factor * factor);
        }
    }
    return small;
}

static float likeness(const float *a, const float *b) {
    float distance = fabsf(a[0] - b[0]) + fabsf(a[1] - b[1]) + fabsf(a[2] - b[2]);
    return expf(-distance / (3 * COLOUR_SPREAD) * 2);
}

/* Solves one row's or column's tridiagonal system, for both channels. */
static void smooth_line(float *values, const float *guide, int count, ptrdiff_t step,
                        float strength, float *factors) {
    float before = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        const float *colour = guide + (3 * i * step);
        float after = i + 1 < count ? strength * likeness(colour, colour + (3 * step)) : 0;
        float divisor = 1 + before + after - (i > 0 ? before * factors[i - 1] : 0);
        float *at = values + (2 * i * step);
        factors[i] = after / divisor;
        for (int c = 0; c < 2; c++)
            at[c] = (at[c] + (i > 0 ? before * at[c - (2 * step)] : 0)) / divisor;
        before = after;
    }
    for (ptrdiff_t i = count - 2; i >= 0; i--) {
        for (int c = 0; c < 2; c++)
            values[(2 * i * step) + c] += factors[i] * values[(2 * (i + 1) * step) + c];
    }
}

static void smooth(struct grid *grid, const struct grid *guide) {
    int longer = MAX(grid->width, grid->height);
    g_autofree float *factors = g_new0(float, longer);
    float strength = powf(SMOOTHING_REACH * (float)longer, 2) / 4;
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        for (int y = 0; y < grid->height; y++)
            smooth_line(grid_at(grid, 0, y), grid_at(guide, 0, y), grid->width, 1, strength,
                        factors);
        for (int x = 0; x < grid->width; x++)
            smooth_line(grid_at(grid, x, 0), grid_at(guide, x, 0), grid->height, grid->width,
                        strength, factors);
        strength /= 4;
    }
}

static void sample_like(const struct grid *grid, int width, int height, int x, int y, float *out) {
    grid_sample(grid, ((float)x + 0.5F) * (float)grid->width / (float)width,
                ((float)y + 0.5F) * (float)grid->height / (float)height, out);
}

static struct grid flatten_ramps(const struct grid *estimate, const struct grid *guide) {
    scoped_grid trusted = with_trust(estimate);
    scoped_grid spread = grid_create(guide->width, guide->height, 2);
    struct grid result = grid_create(guide->width, guide->height, 1);
    int width = guide->width, count = width * guide->height;
    for (int i = 0; i < count; i++) {
        float *at = grid_at(&spread, i % width, i / width);
        sample_like(&trusted, width, guide->height, i % width, i / width, at);
        at[0] *= at[1];
    }
    smooth(&spread, guide);
    for (int i = 0; i < count; i++) {
        const float *at = grid_at(&spread, i % width, i / width);
        float own[2] = {0}, from_around = at[0] / at[1];
        sample_like(&trusted, width, guide->height, i % width, i / width, own);
        result.values[i] = from_around + ((own[0] - from_around) * own[1] * own[1]);
    }
    return result;
}

struct median {
    const struct image *picture, *from;
    int spacing;
    float weights[766]; /* by the distance between two colours */
};

static uint8_t median_at(const struct median *median, int x, int y) {
    const struct image *from = median->from;
    int margin = MEDIAN_RADIUS * median->spacing, own = *image_at(from, x, y), low = own,
        high = own;
    /* As far each way, or a slope would be bent at the border. */
    int across = MIN(margin, MIN(x, from->width - 1 - x) / median->spacing * median->spacing);
    int down = MIN(margin, MIN(y, from->height - 1 - y) / median->spacing * median->spacing);
    for (int i = 0; i < 9; i++) {
        int level = *image_at(from, x + (across * ((i % 3) - 1)), y + (down * ((i / 3) - 1)));
        low = MIN(low, level);
        high = MAX(high, level);
    }
    if (high - low < MEDIAN_RANGE + (margin / 2))
        return (uint8_t)own;
    float votes[256] = {0}, rest = 0;
    const uint8_t *colour = image_at(median->picture, x, y);
    for (int v = y - down; v <= y + down; v += median->spacing) {
        for (int u = x - across; u <= x + across; u += median->spacing) {
            const uint8_t *other = image_at(median->picture, u, v);
            float weight = median->weights[ABS(colour[0] - other[0]) + ABS(colour[1] - other[1]) +
                                           ABS(colour[2] - other[2])];
            votes[*image_at(from, u, v)] += weight;
            rest += weight / 2;
        }
    }
    int level = 0;
    for (; level < 255 && rest > votes[level]; level++)
        rest -= votes[level];
    return (uint8_t)level;
}

static void filter_median(struct image *map, const struct image *picture, int spacing) {
    g_autofree uint8_t *copy = g_memdup2(map->pixels, (size_t)map->stride * map->height);
    struct image before = *map;
    before.pixels = copy;
    struct median median = {.picture = picture, .from = &before, .spacing = spacing};
    for (size_t i = 0; i < G_N_ELEMENTS(median.weights); i++)
        median.weights[i] = 0.01F + expf(-(float)i / MEDIAN_COLOUR_SPREAD);
    for (int y = 0; y < map->height; y++) {
        for (int x = 0; x < map->width; x++)
            *image_at(map, x, y) = median_at(&median, x, y);
    }
}

void snap_depth(struct grid *estimate, const struct image *picture, struct image *map) {
    if (!normalise(estimate))
        return;
    int factor = MAX(picture->width, picture->height) > WORKING_SIDE * 5 / 4 ? 2 : 1;
    scoped_grid guide = shrink(picture, factor);
    scoped_grid depth = flatten_ramps(estimate, &guide);
    for (int y = 0; y < map->height; y++) {
        for (int x = 0; x < map->width; x++) {
            float value = 0;
            sample_like(&depth, depth.width * factor, depth.height * factor, x, y, &value);
            *image_at(map, x, y) = (uint8_t)((255 * CLAMP(value, 0, 1)) + 0.5F);
        }
    }
    for (int spacing = 2 * factor; spacing > 0; spacing /= 2)
        filter_median(map, picture, spacing);
}
