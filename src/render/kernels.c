/* The reference kernels. */
#include "render/kernels.h"

/* Where one pixel looks, and the weights of its four neighbours there. */
struct lookup {
    int column, row;
    uint32_t weights[4];
};

static int haze_shift(const struct warp_row *row, const struct warp_axis *axis, int x) {
    int wave = axis->row_wave + axis->wave[x] + (axis->cross[x] * axis->row_cross >> 16);
    return wave * row->haze[x] >> 9;
}

static inline struct lookup look_up(const struct warp_row *row, int x) {
    int dx =
        row->start_x[x] + haze_shift(row, &row->x, x) + (row->parallax_x[x] * row->depth[x] >> 9);
    int dy = row->start_y + haze_shift(row, &row->y, x) + (row->parallax_y * row->depth[x] >> 9);
    /* Only the product is rounded, so a gradient is reproduced exactly. */
    uint32_t right = dx & (SUBPIXELS - 1);
    uint32_t down = dy & (SUBPIXELS - 1);
    uint32_t both = ((right * down) + (SUBPIXELS / 2)) >> SUBPIXEL_BITS;
    return (struct lookup){x + row->skip[x] + (dx >> SUBPIXEL_BITS),
                           dy >> SUBPIXEL_BITS,
                           {SUBPIXELS - right - down + both, right - both, down - both, both}};
}

void warp_pixels(uint32_t *out, const struct warp_row *row, int first, int end) {
    for (int x = first; x < end; x++) {
        struct lookup look = look_up(row, x);
        const uint32_t *at = row->source + (look.column + (look.row * row->stride));
        uint32_t pixel = 0;
        for (int bit = 0; bit < 32; bit += 8) {
            uint32_t sum = ((at[0] >> bit & 0xff) * look.weights[0]) +
                           ((at[1] >> bit & 0xff) * look.weights[1]) +
                           ((at[row->stride] >> bit & 0xff) * look.weights[2]) +
                           ((at[row->stride + 1] >> bit & 0xff) * look.weights[3]);
            pixel |= (sum + (SUBPIXELS / 2)) >> SUBPIXEL_BITS << bit;
        }
        out[x] = pixel;
    }
}

void warp_map(uint8_t *out, const struct warp_row *row, struct map_view map, int count) {
    for (int x = 0; x < count; x++) {
        struct lookup look = look_up(row, x);
        const uint8_t *at = map.source + (look.column + (look.row * map.stride));
        const uint8_t values[] = {at[0], at[1], at[map.stride], at[map.stride + 1]};
        uint32_t sum = SUBPIXELS / 2;
        for (int i = 0; i < 4; i++)
            sum += (map.table ? map.table[values[i]] : values[i]) * look.weights[i];
        out[x] = (uint8_t)(sum >> SUBPIXEL_BITS);
    }
}

static void warp(uint32_t *out, const struct warp_row *row, int count) {
    warp_pixels(out, row, 0, count);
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
