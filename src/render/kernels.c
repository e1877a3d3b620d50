/* The reference kernels. */
#include "render/kernels.h"

#include <stdlib.h>

/* Where one pixel looks, and the weights of its four neighbours there. */
struct lookup {
    int column, row;
    uint32_t weights[4];
};

/* The map's mean over a group, in 128ths of a level. */
static inline int mean_of(const uint8_t *map, int size) {
    int sum = 0;
    for (int i = 0; i < size; i++)
        sum += map[i];
    return sum * (128 / size);
}

/* For the `size` pixels from `x` on. */
static inline struct lookup look_up(const struct warp_row *row, int x, int size) {
    const struct warp_columns *columns = size == 1 ? row->columns : &row->groups->columns;
    int i = (row->x + x) / size, depth = mean_of(row->depth + x, size);
    int shift[] = {columns->start[i] + (columns->parallax[i] * depth >> 16),
                   row->start_y + (row->parallax_y * depth >> 16)};
    for (int axis = 0; axis < 2 && !row->is_calm; axis++) {
        int wave =
            row->wave[axis] + columns->wave[axis][i] + (columns->cross[i] * row->cross[axis] >> 16);
        shift[axis] += wave * mean_of(row->haze + x, size) >> 16;
    }
    int dx = shift[0], dy = shift[1];
    /* Only the product is rounded, so a gradient is reproduced exactly. */
    uint32_t right = dx & (SUBPIXELS - 1);
    uint32_t down = dy & (SUBPIXELS - 1);
    uint32_t both = ((right * down) + (SUBPIXELS / 2)) >> SUBPIXEL_BITS;
    return (struct lookup){x + columns->skip[i] + (dx >> SUBPIXEL_BITS),
                           dy >> SUBPIXEL_BITS,
                           {SUBPIXELS - right - down + both, right - both, down - both, both}};
}

static inline void draw_group(uint32_t *out, const struct warp_row *row, int x, int size) {
    struct lookup look = look_up(row, x, size);
    const uint32_t *at = row->source + (look.column + (look.row * row->stride));
    for (int i = 0; i < size; i++, at++) {
        /* Two channels at once, each in 16 bits of its own. */
        const uint32_t mask = 0x00ff00ff;
        uint32_t pixel = 0;
        for (int bit = 0; bit <= 8; bit += 8) {
            uint32_t sum = ((at[0] >> bit & mask) * look.weights[0]) +
                           ((at[1] >> bit & mask) * look.weights[1]) +
                           ((at[row->stride] >> bit & mask) * look.weights[2]) +
                           ((at[row->stride + 1] >> bit & mask) * look.weights[3]);
            pixel |= ((sum + (SUBPIXELS / 2 * 0x10001)) >> SUBPIXEL_BITS & mask) << bit;
        }
        out[x + i] = pixel;
    }
}

void warp_pixels(uint32_t *out, const struct warp_row *row, int first, int end) {
    for (int x = first; x < end; x++)
        draw_group(out, row, x, 1);
}

void warp_map(uint8_t *out, const struct warp_row *row, struct map_view map, int count) {
    for (int x = 0; x < count; x++) {
        struct lookup look = look_up(row, x, 1);
        const uint8_t *at = map.source + (look.column + (look.row * map.stride));
        const uint8_t values[] = {at[0], at[1], at[map.stride], at[map.stride + 1]};
        uint32_t sum = SUBPIXELS / 2;
        for (int i = 0; i < 4; i++)
            sum += (map.table ? map.table[values[i]] : values[i]) * look.weights[i];
        out[x] = (uint8_t)(sum >> SUBPIXEL_BITS);
    }
}

static inline bool is_rough(const uint8_t *block, int size, int max_change) {
    for (const uint8_t *group = block; group < block + WARP_BLOCK; group += size) {
        int change = 0;
        for (int i = 0; i < size / 2; i++)
            change += abs(group[i] - group[i + (size / 2)]);
        if (change > max_change)
            return true;
    }
    return false;
}

static inline void draw_block(uint32_t *out, const struct warp_row *row, int x, int size) {
    if (is_rough(row->depth + x, size, row->groups->max_depth_change) ||
        (!row->is_calm && is_rough(row->haze + x, size, row->groups->max_haze_change))) {
        warp_pixels(out, row, x, x + WARP_BLOCK);
        return;
    }
    for (int i = x; i < x + WARP_BLOCK; i += size)
        draw_group(out, row, i, size);
}

static void warp(uint32_t *out, const struct warp_row *row, int count) {
    int x = 0;
    for (; row->groups && x + WARP_BLOCK <= count; x += WARP_BLOCK) {
        if (row->groups->size == 4)
            draw_block(out, row, x, 4);
        else
            draw_block(out, row, x, 2);
    }
    warp_pixels(out, row, x, count);
}

static uint32_t scale(uint32_t value, uint32_t by) {
    return ((value * by) + 128) * 257 >> 16;
}

static void blend(uint32_t *under, const uint32_t *over, int count, uint8_t opacity, bool behind) {
    for (int x = 0; x < count; x++) {
        uint32_t strength = behind ? scale(opacity, 255 - (under[x] >> 24)) : opacity;
        uint32_t through = 255 - scale(over[x] >> 24, strength);
        uint32_t pixel = under[x] & 0xff000000;
        for (int bit = 0; bit < 24; bit += 8) {
            uint32_t sum =
                scale(over[x] >> bit & 0xff, strength) + scale(under[x] >> bit & 0xff, through);
            pixel |= (sum < 255 ? sum : 255) << bit;
        }
        under[x] = pixel;
    }
}

static void mix(uint32_t *out, const uint32_t *a, const uint32_t *b, int count, uint8_t weight) {
    for (int x = 0; x < count; x++) {
        uint32_t pixel = 0;
        for (int bit = 0; bit < 32; bit += 8) {
            uint32_t sum =
                ((a[x] >> bit & 0xff) * (256 - weight)) + ((b[x] >> bit & 0xff) * weight);
            pixel |= (sum + 128) >> 8 << bit;
        }
        out[x] = pixel;
    }
}

static void cover(uint32_t *under, const uint32_t *over, int count) {
    for (int x = 0; x < count; x++) {
        uint32_t alpha = over[x] >> 24;
        uint32_t pixel = under[x] & 0xff000000;
        for (int bit = 0; bit < 24; bit += 8) {
            uint32_t sum =
                ((over[x] >> bit & 0xff) * alpha) + ((under[x] >> bit & 0xff) * (255 - alpha));
            pixel |= scale(sum, 1) << bit;
        }
        under[x] = pixel;
    }
}

static void add(uint32_t *out, const uint32_t *pixels, const uint32_t *changes, int count) {
    for (int x = 0; x < count; x++) {
        uint32_t pixel = 0;
        for (int bit = 0; bit < 32; bit += 8) {
            int sum = (int)(pixels[x] >> bit & 0xff) + (int8_t)(changes[x] >> bit);
            pixel |= (uint32_t)(sum < 0 ? 0 : sum > 255 ? 255 : sum) << bit;
        }
        out[x] = pixel;
    }
}

const struct kernels kernels_scalar = {"scalar", warp, blend, mix, cover, add};
