/* Only what 32-bit and 64-bit ARM have in common. */
#include "render/kernels.h"

#include <arm_neon.h>

#define INLINE static inline __attribute__((always_inline))

/* The doubling multiply keeps the product's bits from 15 up, so maps are shifted by 6, not 7. */
INLINE int16x8_t load_map(const uint8_t *at) {
    return vreinterpretq_s16_u16(vshll_n_u8(vld1_u8(at), 6));
}

INLINE int16x8_t shift_of(const struct warp_axis *axis, int x, int16x8_t start, int16x8_t parallax,
                          int16x8_t haze, int16x8_t depth) {
    int16x8_t wave = vaddq_s16(vdupq_n_s16(axis->row_wave), vld1q_s16(axis->wave + x));
    if (axis->row_cross)
        wave = vsraq_n_s16(wave, vqdmulhq_n_s16(vld1q_s16(axis->cross + x), axis->row_cross), 1);
    return vaddq_s16(vaddq_s16(start, vqdmulhq_s16(depth, parallax)), vqdmulhq_s16(wave, haze));
}

INLINE void locate(struct warp_batch *batch, int i, const struct warp_row *row, int x) {
    int16x8_t haze = load_map(row->haze + x);
    int16x8_t depth = load_map(row->depth + x);
    int16x8_t dx = shift_of(&row->x, x, vld1q_s16(row->start_x + x), vld1q_s16(row->parallax_x + x),
                            haze, depth);
    int16x8_t dy =
        shift_of(&row->y, x, vdupq_n_s16(row->start_y), vdupq_n_s16(row->parallax_y), haze, depth);

    int16x8_t columns = vsraq_n_s16(vld1q_s16(row->skip + x), dx, SUBPIXEL_BITS);
    int16x8_t rows = vshrq_n_s16(dy, SUBPIXEL_BITS);
    vst1q_s32(&batch->offset[i],
              vmlal_n_s16(vmovl_s16(vget_low_s16(columns)), vget_low_s16(rows), row->stride));
    vst1q_s32(&batch->offset[i + 4],
              vmlal_n_s16(vmovl_s16(vget_high_s16(columns)), vget_high_s16(rows), row->stride));

    int16x8_t right = vandq_s16(dx, vdupq_n_s16(SUBPIXELS - 1));
    int16x8_t down = vandq_s16(dy, vdupq_n_s16(SUBPIXELS - 1));
    int16x8_t both = vrshrq_n_s16(vmulq_s16(right, down), SUBPIXEL_BITS);
    int16x8_t lower = vmlaq_n_s16(down, both, 255);
    int16x8_t whole = vmlaq_n_s16(vdupq_n_s16(SUBPIXELS), right, 255);
    vst1q_u8(batch->upper[i], vreinterpretq_u8_s16(vsubq_s16(whole, lower)));
    vst1q_u8(batch->lower[i], vreinterpretq_u8_s16(lower));
}

/* Pixel `k` of four: its left column's sum in the low half, and its right one's in the high. */
INLINE uint16x4_t weigh(const uint32_t *at, int stride, uint8x8_t upper, uint8x8_t lower, int k) {
    uint8x8_t spread = vcreate_u8(0x0101010100000000 + (0x0202020202020202 * (uint64_t)k));
    uint16x8_t sum = vmull_u8(vld1_u8((const uint8_t *)at), vtbl1_u8(upper, spread));
    sum = vmlal_u8(sum, vld1_u8((const uint8_t *)(at + stride)), vtbl1_u8(lower, spread));
    return vadd_u16(vget_low_u16(sum), vget_high_u16(sum));
}

INLINE uint8x16_t sample(const uint32_t *source, int stride, const struct warp_batch *batch,
                         int i) {
    const int32_t *offset = batch->offset + i;
    uint8x8_t upper = vld1_u8(batch->upper[i]), lower = vld1_u8(batch->lower[i]);
    uint16x8_t first = vcombine_u16(weigh(source + offset[0], stride, upper, lower, 0),
                                    weigh(source + offset[1] + 1, stride, upper, lower, 1));
    uint16x8_t second = vcombine_u16(weigh(source + offset[2] + 2, stride, upper, lower, 2),
                                     weigh(source + offset[3] + 3, stride, upper, lower, 3));
    return vcombine_u8(vrshrn_n_u16(first, SUBPIXEL_BITS), vrshrn_n_u16(second, SUBPIXEL_BITS));
}

static void warp(uint32_t *out, const struct warp_row *given, int count) {
    const struct warp_row row = *given;
    struct warp_batch batch;
    int end = count & ~3;
    for (int x = 0; x < end; x += WARP_BATCH) {
        int size = end - x < WARP_BATCH ? end - x : WARP_BATCH;
        for (int i = 0; i < size; i += 8) {
            prefetch_ahead(row.haze + x + i, row.map_ahead);
            prefetch_ahead(row.depth + x + i, row.map_ahead);
            locate(&batch, i, &row, x + i);
        }
        for (int i = 0; i < size; i += 4) {
            prefetch_ahead(row.source + x + i + batch.offset[i], row.source_ahead);
            vst1q_u8((uint8_t *)(out + x + i), sample(row.source + x + i, row.stride, &batch, i));
        }
    }
    warp_pixels(out, given, end, count);
}

INLINE uint8x8_t scale(uint8x8_t value, uint8x8_t by) {
    uint16x8_t product = vmull_u8(value, by);
    return vraddhn_u16(product, vrshrq_n_u16(product, 8));
}

static void blend(uint32_t *under, const uint32_t *over, int count, uint8_t opacity, bool behind) {
    int x = 0;
    for (; x + 8 <= count; x += 8) {
        uint8x8x4_t ink = vld4_u8((const uint8_t *)(over + x));
        uint8x8_t any = vorr_u8(vorr_u8(ink.val[0], ink.val[1]), vorr_u8(ink.val[2], ink.val[3]));
        if (vget_lane_u64(vreinterpret_u64_u8(any), 0) == 0)
            continue;
        uint8x8x4_t ground = vld4_u8((const uint8_t *)(under + x));
        uint8x8_t strength = vdup_n_u8(opacity);
        if (behind)
            strength = scale(strength, vmvn_u8(ground.val[3]));
        uint8x8_t through = vmvn_u8(scale(ink.val[3], strength));
        ground.val[0] = vqadd_u8(scale(ink.val[0], strength), scale(ground.val[0], through));
        ground.val[1] = vqadd_u8(scale(ink.val[1], strength), scale(ground.val[1], through));
        ground.val[2] = vqadd_u8(scale(ink.val[2], strength), scale(ground.val[2], through));
        vst4_u8((uint8_t *)(under + x), ground);
    }
    kernels_scalar.blend(under + x, over + x, count - x, opacity, behind);
}

INLINE uint8x8_t mix_half(uint8x8_t a, uint8x8_t b, uint8x8_t weight) {
    return vrshrn_n_u16(vmlal_u8(vmlsl_u8(vshll_n_u8(a, 8), a, weight), b, weight), 8);
}

static void mix(uint32_t *out, const uint32_t *a, const uint32_t *b, int count, uint8_t weight) {
    uint8x8_t weights = vdup_n_u8(weight);
    int x = 0;
    for (; x + 4 <= count; x += 4) {
        uint8x16_t from = vld1q_u8((const uint8_t *)(a + x)),
                   to = vld1q_u8((const uint8_t *)(b + x));
        vst1q_u8((uint8_t *)(out + x),
                 vcombine_u8(mix_half(vget_low_u8(from), vget_low_u8(to), weights),
                             mix_half(vget_high_u8(from), vget_high_u8(to), weights)));
    }
    kernels_scalar.mix(out + x, a + x, b + x, count - x, weight);
}

INLINE uint8x8_t cover_channel(uint8x8_t under, uint8x8_t over, uint8x8_t alpha) {
    uint16x8_t sum = vmlal_u8(vmull_u8(over, alpha), under, vmvn_u8(alpha));
    return vraddhn_u16(sum, vrshrq_n_u16(sum, 8));
}

static void cover(uint32_t *under, const uint32_t *over, int count) {
    int x = 0;
    for (; x + 8 <= count; x += 8) {
        uint8x8x4_t ink = vld4_u8((const uint8_t *)(over + x));
        uint8x8x4_t ground = vld4_u8((const uint8_t *)(under + x));
        ground.val[0] = cover_channel(ground.val[0], ink.val[0], ink.val[3]);
        ground.val[1] = cover_channel(ground.val[1], ink.val[1], ink.val[3]);
        ground.val[2] = cover_channel(ground.val[2], ink.val[2], ink.val[3]);
        vst4_u8((uint8_t *)(under + x), ground);
    }
    kernels_scalar.cover(under + x, over + x, count - x);
}

static void add(uint32_t *out, const uint32_t *pixels, const uint32_t *changes, int count) {
    const int8x16_t sign = vdupq_n_s8(-128);
    int x = 0;
    for (; x + 4 <= count; x += 4) {
        int8x16_t sum = vqaddq_s8(veorq_s8(vld1q_s8((const int8_t *)(pixels + x)), sign),
                                  vld1q_s8((const int8_t *)(changes + x)));
        vst1q_s8((int8_t *)(out + x), veorq_s8(sum, sign));
    }
    kernels_scalar.add(out + x, pixels + x, changes + x, count - x);
}

const struct kernels kernels_neon = {"neon", warp, blend, mix, cover, add};
