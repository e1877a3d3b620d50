/*
 * The loops that the vector warps share. They work through a row in batches, each in two passes.
 * The first finds, in 16-bit lanes, where every pixel or group looks and how its four neighbours
 * weigh. The second fetches those with plain loads, so no gather instruction is needed.
 *
 * A file of kernels includes this, and defines the functions declared here.
 */
#pragma once

#include "render/kernels.h"

#define INLINE static inline __attribute__((always_inline))
#define WARP_BATCH 256

struct batch {
    _Alignas(32) int32_t offset[WARP_BATCH]; /* from the pixel's own place in the source */
    _Alignas(32) uint8_t weights[4 * WARP_BATCH];
};

/* A lookup has two pairs of weights, the left neighbour's first, which add up to SUBPIXELS. */
INLINE size_t weights_at(size_t i, bool lower) {
    return (2 * i) + (lower ? 2 * WARP_BATCH : 0);
}

/* Fills the batch for at least `count` pixels from `x` on, in groups of `size`, which may be 1.
 * Returns a bit for each block in which a map changes too much for groups. */
INLINE uint32_t locate(struct batch *batch, const struct warp_row *row, int x, int count, int size);
/* Draws 8 pixels by the lookups from `i` on. `source` is the first one's own place. */
INLINE void sample(uint32_t *out, const uint32_t *source, ptrdiff_t stride,
                   const struct batch *batch, size_t i, int size);

/* The tables for groups of `size`, from pixel `x` of the row on. */
INLINE struct warp_columns columns_from(const struct warp_row *row, int x, int size) {
    const struct warp_columns *all = size == 1 ? row->columns : &row->groups->columns;
    size_t i = (size_t)(row->x + x) / (size_t)size;
    return (struct warp_columns){all->skip + i,
                                 all->start + i,
                                 all->parallax + i,
                                 {all->wave[0] + i, all->wave[1] + i},
                                 all->cross + i};
}

INLINE void prefetch_maps(const struct warp_row *row, int x, int count) {
    for (int i = x; row->map_ahead && i < x + count; i += 64) {
        prefetch_ahead(row->haze + i, row->map_ahead);
        prefetch_ahead(row->depth + i, row->map_ahead);
    }
}

static void warp_singly(uint32_t *out, const struct warp_row *row, int first, int end) {
    struct batch batch;
    ptrdiff_t stride = row->stride, ahead = row->source_ahead;
    int whole = end - ((end - first) & 7);
    for (int x = first; x < whole; x += WARP_BATCH) {
        int count = whole - x < WARP_BATCH ? whole - x : WARP_BATCH;
        const uint32_t *source = row->source + x;
        if (!row->groups)
            prefetch_maps(row, x, count);
        locate(&batch, row, x, count, 1);
        for (size_t i = 0; i < (size_t)count; i += 8) {
            prefetch_ahead(source + i + batch.offset[i], ahead);
            prefetch_ahead(out + x + i, 1024);
            sample(out + x + i, source + i, stride, &batch, i, 1);
        }
    }
    if (whole < end)
        warp_pixels(out, row, whole, end);
}

INLINE void warp_in_groups(uint32_t *out, const struct warp_row *row, int end, int size) {
    struct batch batch;
    ptrdiff_t stride = row->stride, ahead = row->source_ahead;
    for (int x = 0; x < end; x += WARP_BATCH) {
        int count = end - x < WARP_BATCH ? end - x : WARP_BATCH;
        prefetch_maps(row, x, count);
        uint32_t past = 1U << count / WARP_BLOCK;
        uint32_t rough = locate(&batch, row, x, count, size) & (past - 1);
        const uint32_t *source = row->source + x;
        for (size_t i = 0;;) {
            size_t smooth_end = WARP_BLOCK * (size_t)__builtin_ctz(rough | past);
            for (; i < smooth_end; i += WARP_BLOCK) {
                size_t group = i / (size_t)size;
                prefetch_ahead(source + i + batch.offset[group], ahead);
                prefetch_ahead(out + x + i, 1024);
                sample(out + x + i, source + i, stride, &batch, group, size);
                sample(out + x + i + 8, source + i + 8, stride, &batch, group + (size_t)(8 / size),
                       size);
            }
            if (!rough)
                break;
            /* Adding its lowest bit carries through the lowest run of bits, and clears it. */
            uint32_t carried = rough + (rough & -rough);
            i = WARP_BLOCK * (size_t)__builtin_ctz(carried);
            warp_singly(out, row, x + (int)smooth_end, x + (int)i);
            rough &= carried;
        }
    }
}

static void warp(uint32_t *out, const struct warp_row *row, int count) {
    int grouped = row->groups ? count - (count % WARP_BLOCK) : 0;
    if (grouped > 0 && row->groups->size == 4)
        warp_in_groups(out, row, grouped, 4);
    else if (grouped > 0)
        warp_in_groups(out, row, grouped, 2);
    if (grouped < count)
        warp_singly(out, row, grouped, count);
}
