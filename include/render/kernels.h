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
#define WARP_OVERRUN 64
#define WARP_BLOCK 16

/*
 * How far each pixel of a row looks along one axis:
 *
 *     wave  = row.wave + wave[x] + (cross[x] * row.cross >> 16)
 *     shift = start + (wave * haze[x] >> 9) + (parallax * depth[x] >> 9)
 *
 * Along x, `start` and `parallax` are tables too. `wave` and `parallax` are thus in 128ths of a
 * pixel, and everything fits 16-bit lanes.
 */
struct warp_columns {
    const int16_t *skip; /* whole pixels that a zoom adds */
    const int16_t *start, *parallax, *wave[2], *cross;
};

/*
 * Where the shift changes slowly, neighbouring pixels share the one at their middle, which is found
 * from the means of the maps. Such a group is a shifted blend of pixels that lie side by side.
 *
 * A map's change within a group is the sum of the differences between its pixels that lie half a
 * group apart. If any is above the limit, as at an outline, each pixel of that WARP_BLOCK looks for
 * itself. So do those after the row's last whole block.
 */
struct warp_groups {
    int size;                                  /* 2 or 4 */
    uint8_t max_haze_change, max_depth_change; /* below 255 */
    struct warp_columns columns;               /* an entry for each group */
};

struct warp_row {
    const uint32_t *source; /* what the first pixel shows when nothing moves it */
    const uint8_t *haze, *depth;
    int x; /* the first pixel's entry in `columns`; with `groups`, the start of a block */
    const struct warp_columns *columns;
    const struct warp_groups *groups; /* or NULL */
    int16_t stride;                   /* in pixels */
    int16_t start_y, parallax_y, wave[2], cross[2];
    bool is_calm; /* `haze` and the waves are ignored */
    /* Distances to what will be read a few rows later, so that it can be prefetched. */
    ptrdiff_t source_ahead, map_ahead;
};

struct kernels {
    const char *name;
    /* Bilinear. `out` is only written, and in order. */
    void (*warp)(uint32_t *out, const struct warp_row *row, int count);
    /* Premultiplied `over` onto `under`, whose top bytes stay. With `behind`, those bytes hide
     * that share of `over`. */
    void (*blend)(uint32_t *under, const uint32_t *over, int count, uint8_t opacity, bool behind);
    /* `weight` 256ths of the way from `a` to `b`. Halfway is the quickest. `out` is only written,
     * and in order. */
    void (*mix)(uint32_t *out, const uint32_t *a, const uint32_t *b, int count, uint8_t weight);
    /* `over`, whose alpha is straight, onto `under`, whose top bytes stay. */
    void (*cover)(uint32_t *under, const uint32_t *over, int count);
    /* The bytes of `changes` are signed, and the sums saturate. `out` is only written, and in
     * order. */
    void (*add)(uint32_t *out, const uint32_t *pixels, const uint32_t *changes, int count);
};

extern const struct kernels kernels_scalar, kernels_sse2, kernels_avx2, kernels_neon;

/* The reference for pixels `first` to `end` without groups. It finishes the vector kernels' rows.
 */
void warp_pixels(uint32_t *out, const struct warp_row *row, int first, int end);

struct map_view {
    const uint8_t *source; /* as in struct warp_row */
    ptrdiff_t stride;
    const uint8_t *table; /* if not NULL, each value is looked up in it first */
};

/* The same warp of a grey map, without groups. It is for small parts of a frame, and has no vector
 * version. */
void warp_map(uint8_t *out, const struct warp_row *row, struct map_view map, int count);

/* Addresses are added as integers, since those ahead may lie past the image. */
static inline void prefetch_ahead(const void *at, ptrdiff_t bytes) {
    __builtin_prefetch((const void *)((uintptr_t)at + (uintptr_t)bytes), 0, 3);
}
