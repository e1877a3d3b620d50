#include "render/formats.h"

#include <stdbool.h>
#include <string.h>

/* Ordered, so that a pixel depends only on its place and a partial redraw leaves no seam. */
static const uint8_t bayer[4][4] = {
    {8, 136, 40, 168}, {200, 72, 232, 104}, {56, 184, 24, 152}, {248, 120, 216, 88}};

static uint32_t swap_red_and_blue(uint32_t pixel) {
    return __builtin_bswap32(pixel) >> 8;
}

static uint32_t dither(uint32_t channel, uint32_t top, uint32_t threshold) {
    return (((channel & 0xff) * top) + threshold) / 255;
}

static void store_16(uint8_t *row, int x, int y, const uint32_t *pixels, int count, bool swap) {
    for (int i = 0; i < count; i++) {
        uint32_t pixel = swap ? swap_red_and_blue(pixels[i]) : pixels[i];
        uint32_t threshold = bayer[y & 3][(x + i) & 3];
        uint16_t packed =
            (uint16_t)(dither(pixel >> 16, 31, threshold) << 11 |
                       dither(pixel >> 8, 63, threshold) << 5 | dither(pixel, 31, threshold));
        memcpy(row + ((size_t)(x + i) * 2), &packed, 2);
    }
}

static inline void store_bytes(uint8_t *row, size_t size, int x, const uint32_t *pixels, int count,
                               bool swap) {
    for (int i = 0; i < count; i++) {
        uint32_t pixel = (swap ? swap_red_and_blue(pixels[i]) : pixels[i]) | 0xff000000;
        memcpy(row + ((size_t)(x + i) * size), &pixel, size);
    }
}

void frame_store(const struct frame *frame, int x, int y, const uint32_t *pixels, int count) {
    uint8_t *row = frame->pixels + (y * frame->stride);
    enum pixel_format format = frame->format;
    if (format == PIXEL_RGB565 || format == PIXEL_BGR565)
        store_16(row, x, y, pixels, count, format == PIXEL_BGR565);
    else if (format == PIXEL_RGB888 || format == PIXEL_BGR888)
        store_bytes(row, 3, x, pixels, count, format == PIXEL_BGR888);
    else
        store_bytes(row, 4, x, pixels, count, format == PIXEL_XBGR8888);
}
