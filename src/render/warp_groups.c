#include "render/warp_groups.h"

#include <math.h>

/* In pixels: the root mean square of the error that a scale, the waves or a map may each cause. */
#define MAX_ERROR (1.0 / 16)

/* The root mean square of its pixels' distances from a group's middle. */
static double spread_of(int size) {
    return sqrt(((size * size) - 1) / 12.0);
}

static int group_size(struct warp_slopes slopes) {
    double along = hypot(slopes.scale, slopes.waves[0] * M_SQRT1_2),
           across = slopes.waves[1] * M_SQRT1_2;
    /* A scale's error is the same all over the picture, and an error across the row makes steps in
     * a straight edge. Both are seen sooner. */
    if (slopes.scale == 0 && hypot(along, 2 * across) * spread_of(4) <= MAX_ERROR)
        return 4;
    return hypot(along, across) * spread_of(2) <= MAX_ERROR ? 2 : 1;
}

static uint8_t max_change(double per_level, int size) {
    double levels_per_pixel = MAX_ERROR / spread_of(size) / MAX(per_level, 1e-9);
    /* A step of one level is only the map's rounding, which the mean improves on. */
    int half = size / 2;
    return (uint8_t)CLAMP(levels_per_pixel * half * half, half, 254);
}

static int16_t rounded_mean(int sum, int size) {
    return (int16_t)((sum + (size / 2)) >> (size == 4 ? 2 : 1));
}

static const int16_t *means_of(const int16_t *values, int count, int size, int16_t *means) {
    for (int i = 0; i < count; i++) {
        int sum = 0;
        for (int k = 0; k < size; k++)
            sum += *values++;
        means[i] = rounded_mean(sum, size);
    }
    return means;
}

const struct warp_groups *warp_groups_create(const struct paint_context *context,
                                             const struct warp_columns *columns, int width,
                                             struct warp_slopes slopes) {
    int size = group_size(slopes), count = width / size;
    if (size == 1)
        return NULL;
    size_t length = (size_t)count + WARP_OVERRUN;
    int16_t *skip = paint_allocate(context, 6 * length, sizeof *skip), *start = skip + length;
    for (int i = 0, x = 0; i < count; i++) {
        int sum = 0;
        skip[i] = columns->skip[x];
        for (int k = 0; k < size; k++, x++)
            sum += columns->start[x] + ((columns->skip[x] - skip[i]) * SUBPIXELS);
        start[i] = rounded_mean(sum, size);
    }
    struct warp_groups *groups = paint_allocate(context, 1, sizeof *groups);
    *groups = (struct warp_groups){
        .size = size,
        .max_haze_change = max_change(slopes.haze, size),
        .max_depth_change = max_change(slopes.depth, size),
        .columns = {.skip = skip,
                    .start = start,
                    .parallax = means_of(columns->parallax, count, size, skip + (2 * length)),
                    .wave = {means_of(columns->wave[0], count, size, skip + (3 * length)),
                             means_of(columns->wave[1], count, size, skip + (4 * length))},
                    .cross = means_of(columns->cross, count, size, skip + (5 * length))},
    };
    return groups;
}
