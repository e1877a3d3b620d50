/*
 * The loops that the vector warps share. They work through a row in batches, each in two passes.
 * The first finds, in 16-bit lanes, where every pixel or group looks and how its four neighbours
 * weigh. The second fetches those with plain loads, so no gather instruction is needed.
 *
 * A file of kernels sets LANES to the 16-bit lanes of its vectors, includes this, and defines the
 * two functions declared here.
 */
#pragma once

#include "render/kernels.h"

#define INLINE static inline __attribute__((always_inline))
/* Lookups. Their blocks must be fewer than the bits of a mask. */
#define WARP_BATCH 240

struct batch {
    _Alignas(32) int32_t offset[WARP_BATCH]; /* from the pixel's own place in the source */
    _Alignas(32) uint8_t weights[4 * WARP_BATCH];
};

/* A lookup has two pairs of weights, the left neighbour's first, which add up to SUBPIXELS. NEON
 * keeps the four together instead. */
INLINE size_t weights_at(size_t i, bool lower) {
    return (2 * i) + (lower ? 2 * WARP_BATCH : 0);
}

/* The size and the flags are constant in each copy of the loops, which then have no branches. */
struct warp_mode {
    int size; /* of a group, which may be 1 */
    bool is_calm, crosses;
    uint8_t max_haze_change, max_depth_change;
};

/* Fills LANES lookups from `i` on, for the pixels from `x` on. Returns a bit for each block among
 * them in which a map changes too much for groups. */
INLINE uint64_t locate(struct batch *batch, size_t i, const struct warp_row *row,
                       const struct warp_columns *columns, size_t x, struct warp_mode mode);
/* Draws 8 pixels by the lookups from `i` on. `source` is the first one's own place. */
INLINE void sample(uint32_t *out, const uint32_t *source, ptrdiff_t stride,
                   const struct batch *batch, size_t i, int size);

INLINE uint64_t locate_as(struct batch *batch, const struct warp_row *row, int x, int count,
                          struct warp_mode mode) {
    const struct warp_columns *all = mode.size == 1 ? row->columns : &row->groups->columns;
    size_t size = (size_t)mode.size, first = (size_t)(row->x + x) / size;
    const struct warp_columns columns = {all->skip + first,
                                         all->start + first,
                                         all->parallax + first,
                                         {all->wave[0] + first, all->wave[1] + first},
                                         all->cross + first};
    if (size > 1) {
        mode.max_haze_change = row->groups->max_haze_change;
        mode.max_depth_change = row->groups->max_depth_change;
    }
    uint64_t rough = 0;
    for (size_t i = 0; i * size < (size_t)count; i += LANES)
        rough |= locate(batch, i, row, &columns, (size_t)x + (i * size), mode)
                 << i * size / WARP_BLOCK;
    return rough;
}

INLINE uint64_t locate_batch(struct batch *batch, const struct warp_row *row, int x, int count,
                             int size) {
    if (row->is_calm)
        return locate_as(batch, row, x, count, (struct warp_mode){.size = size, .is_calm = true});
    if (row->cross[0] || row->cross[1])
        return locate_as(batch, row, x, count, (struct warp_mode){.size = size, .crosses = true});
    return locate_as(batch, row, x, count, (struct warp_mode){.size = size});
}

/* For pixel `x` and what is near it. Spread through the second pass, these hold nothing up. */
INLINE void prefetch_rest(const uint32_t *out, const struct warp_row *row, size_t x) {
    prefetch_ahead(out + x, 1024);
    prefetch_ahead((x & WARP_BLOCK ? row->haze : row->depth) + x, row->map_ahead);
}

static void warp_singly(uint32_t *out, const struct warp_row *row, int first, int end) {
    struct batch batch;
    ptrdiff_t stride = row->stride, ahead = row->source_ahead;
    int whole = end - ((end - first) & 7);
    for (int x = first; x < whole; x += WARP_BATCH) {
        int count = whole - x < WARP_BATCH ? whole - x : WARP_BATCH;
        const uint32_t *source = row->source + x;
        locate_batch(&batch, row, x, count, 1);
        for (size_t i = 0; i < (size_t)count; i += 8) {
            /* Two rows, since waves this steep may skip one. */
            prefetch_ahead(source + i + batch.offset[i], ahead + (i & 8 ? 4 * stride : 0));
            prefetch_rest(out, row, (size_t)x + i);
            sample(out + x + i, source + i, stride, &batch, i, 1);
        }
    }
    if (whole < end)
        warp_pixels(out, row, whole, end);
}

INLINE void warp_in_groups(uint32_t *out, const struct warp_row *row, int end, int size) {
    struct batch batch;
    ptrdiff_t stride = row->stride, ahead = row->source_ahead;
    for (int x = 0; x < end; x += size * WARP_BATCH) {
        int count = end - x < size * WARP_BATCH ? end - x : size * WARP_BATCH;
        uint64_t past = UINT64_C(1) << count / WARP_BLOCK;
        uint64_t rough = locate_batch(&batch, row, x, count, size) & (past - 1);
        const uint32_t *source = row->source + x;
        size_t per_block = (size_t)(WARP_BLOCK / size);
        for (size_t group = 0;;) {
            size_t smooth_end = per_block * (size_t)__builtin_ctzll(rough | past);
            for (; group < smooth_end; group += per_block) {
                size_t i = group * (size_t)size;
                prefetch_ahead(source + i + batch.offset[group], ahead);
                prefetch_rest(out, row, (size_t)x + i);
                sample(out + x + i, source + i, stride, &batch, group, size);
                sample(out + x + i + 8, source + i + 8, stride, &batch, group + (per_block / 2),
                       size);
            }
            if (!rough)
                break;
            /* Adding its lowest bit carries through the lowest run of bits, and clears it. */
            uint64_t carried = rough + (rough & -rough);
            group = per_block * (size_t)__builtin_ctzll(carried);
            warp_singly(out, row, x + ((int)smooth_end * size), x + ((int)group * size));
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
