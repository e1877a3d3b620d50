/* The inner loops. Every instruction set gives the same bits as the C reference. They need nothing
 * but libc, so that they can be cross-compiled and checked alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Positions are in 64ths of a pixel. */
#define SUBPIXEL_BITS 6
#define SUBPIXELS (1 << SUBPIXEL_BITS)
/* A warp may read this many entries past the end of its tables and maps. */
#define WARP_OVERRUN 16

/*
 * How far each pixel of a row looks along one axis:
 *
 *     wave  = row_wave + wave[x] + (cross[x] * row_cross >> 16)
 *     shift = start + (wave * haze[x] >> 9) + (parallax * depth[x] >> 9)
 *
 * Along x, `start` and `parallax` are tables too. `wave` and `parallax` are thus in 128ths of a
 * pixel, and everything fits 16-bit lanes.
 */
struct warp_axis {
    const int16_t *wave, *cross;
    int16_t row_wave, row_cross;
};

struct warp_row {
    const uint32_t *source; /* what the first pixel shows when nothing moves it */
    int16_t stride;         /* in pixels */
    const int16_t *skip;    /* whole pixels that a zoom adds to each column */
    const int16_t *start_x, *parallax_x;
    int16_t start_y, parallax_y;
    struct warp_axis x, y;
    const uint8_t *haze, *depth;
    /* Distances to what will be read a few rows later, so that it can be prefetched. */
    ptrdiff_t source_ahead, map_ahead;
    /* Only for speed: all the wave tables are zero, and `skip` is not. */
    bool is_calm, is_scaled;
};

struct kernels {
    const char *name;
    /* Bilinear. `out` is only written, and in order. */
    void (*warp)(uint32_t *out, const struct warp_row *row, int count);
    /* Premultiplied `over` onto `under`, whose top bytes stay. With `behind`, those bytes hide
     * that share of `over`. */
    void (*blend)(uint32_t *under, const uint32_t *over, int count, uint8_t opacity, bool behind);
    /* `weight` 256ths of the way from `a` to `b`. `out` is only written, and in order. */
    void (*mix)(uint32_t *out, const uint32_t *a, const uint32_t *b, int count, uint8_t weight);
    /* `over`, whose alpha is straight, onto `under`, whose top bytes stay. */
    void (*cover)(uint32_t *under, const uint32_t *over, int count);
    /* The bytes of `changes` are signed, and the sums saturate. `out` is only written, and in
     * order. */
    void (*add)(uint32_t *out, const uint32_t *pixels, const uint32_t *changes, int count);
};

extern const struct kernels kernels_scalar, kernels_sse2, kernels_avx2, kernels_neon;

/*
 * The vector warps work through a row in batches, each in two passes. The first finds, in 16-bit
 * lanes, where every pixel looks and how its four neighbours weigh. The second fetches the two
 * neighbouring pairs with plain 64-bit loads, so no gather instruction is needed.
 */
#define WARP_BATCH 128

struct warp_batch {
    _Alignas(32) int32_t offset[WARP_BATCH]; /* from the pixel's own place in the source */
    /* The left neighbour's weight, then the right one's. All four add up to SUBPIXELS. */
    _Alignas(32) uint8_t upper[WARP_BATCH][2];
    _Alignas(32) uint8_t lower[WARP_BATCH][2];
};

/* The reference for pixels `first` to `end`, which finishes the vector kernels' rows. */
void warp_pixels(uint32_t *out, const struct warp_row *row, int first, int end);

struct map_view {
    const uint8_t *source; /* as in struct warp_row */
    ptrdiff_t stride;
    const uint8_t *table; /* if not NULL, each value is looked up in it first */
};

/* The same warp of a grey map. It is for small parts of a frame, and has no vector version. */
void warp_map(uint8_t *out, const struct warp_row *row, struct map_view map, int count);

/* Addresses are added as integers, since those ahead may lie past the image. */
static inline void prefetch_ahead(const void *at, ptrdiff_t bytes) {
    __builtin_prefetch((const void *)((uintptr_t)at + (uintptr_t)bytes), 0, 3);
}
