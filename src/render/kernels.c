/* The reference kernels. */
#include "render/kernels.h"

static int shift_of(const struct warp_row *row, const struct warp_axis *axis, int start, int x) {
    int wave = axis->row_wave + axis->wave[x] + (axis->cross[x] * axis->row_cross >> 16);
    return start + (wave * row->haze[x] >> 9) + (axis->parallax * row->depth[x] >> 9);
}

void warp_pixels(uint32_t *out, const struct warp_row *row, int first, int end) {
    for (int x = first; x < end; x++) {
        int dx = shift_of(row, &row->x, row->start_x[x], x);
        int dy = shift_of(row, &row->y, row->start_y, x);
        const uint32_t *at = row->source + x + row->skip[x] + (dx >> SUBPIXEL_BITS) +
                             ((dy >> SUBPIXEL_BITS) * row->stride);
        /* Only the product is rounded, so a gradient is reproduced exactly. */
        uint32_t right = dx & (SUBPIXELS - 1);
        uint32_t down = dy & (SUBPIXELS - 1);
        uint32_t both = ((right * down) + (SUBPIXELS / 2)) >> SUBPIXEL_BITS;
        uint32_t pixel = 0;
        for (int bit = 0; bit < 32; bit += 8) {
            uint32_t sum = ((at[0] >> bit & 0xff) * (SUBPIXELS - right - down + both)) +
                           ((at[1] >> bit & 0xff) * (right - both)) +
                           ((at[row->stride] >> bit & 0xff) * (down - both)) +
                           ((at[row->stride + 1] >> bit & 0xff) * both);
            pixel |= (sum + (SUBPIXELS / 2)) >> SUBPIXEL_BITS << bit;
        }
        out[x] = pixel;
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

const struct kernels kernels_scalar = {"scalar", warp, blend, mix};
