/* Only what 32-bit and 64-bit ARM have in common. */
#define LANES 8
#include "render/vector_warp.h"

#include <arm_neon.h>

/* The means of 8 groups. The doubling multiply keeps a product's bits from 15 up, so they are in
 * 64ths of a level, not 128ths. Marks in `rough` those that change too much. */
INLINE int16x8_t load_map(const uint8_t *at, int size, uint8_t max_change, uint8x8_t *rough) {
    if (size == 1)
        return vreinterpretq_s16_u16(vshll_n_u8(vld1_u8(at), 6));
    uint16x8_t mean;
    uint8x8_t change;
    if (size == 2) {
        uint8x8x2_t map = vld2_u8(at);
        mean = vshlq_n_u16(vaddl_u8(map.val[0], map.val[1]), 5);
        change = vabd_u8(map.val[0], map.val[1]);
    } else {
        uint8x8x4_t map = vld4_u8(at);
        mean = vshlq_n_u16(
            vaddq_u16(vaddl_u8(map.val[0], map.val[1]), vaddl_u8(map.val[2], map.val[3])), 4);
        change = vqadd_u8(vabd_u8(map.val[0], map.val[2]), vabd_u8(map.val[1], map.val[3]));
    }
    *rough = vorr_u8(*rough, vcgt_u8(change, vdup_n_u8(max_change)));
    return vreinterpretq_s16_u16(mean);
}

/* A bit for each block. */
INLINE uint64_t rough_blocks(uint8x8_t rough, int size) {
    uint64_t bytes = vget_lane_u64(vreinterpret_u64_u8(rough), 0);
    return size == 2 ? bytes != 0 : ((uint32_t)bytes != 0) | (bytes > UINT32_MAX) << 1;
}

INLINE int16x8_t wave_of(const struct warp_row *row, const struct warp_columns *columns, size_t i,
                         int axis, bool crosses) {
    int16x8_t sum = vaddq_s16(vdupq_n_s16(row->wave[axis]), vld1q_s16(columns->wave[axis] + i));
    if (!crosses)
        return sum;
    return vsraq_n_s16(sum, vqdmulhq_n_s16(vld1q_s16(columns->cross + i), row->cross[axis]), 1);
}

INLINE void store_lookups(struct batch *batch, size_t i, int16x8_t dx, int16x8_t dy, int16x8_t skip,
                          int16_t stride) {
    int16x8_t columns = vsraq_n_s16(skip, dx, SUBPIXEL_BITS);
    int16x8_t rows = vshrq_n_s16(dy, SUBPIXEL_BITS);
    vst1q_s32(&batch->offset[i],
              vmlal_n_s16(vmovl_s16(vget_low_s16(columns)), vget_low_s16(rows), stride));
    vst1q_s32(&batch->offset[i + 4],
              vmlal_n_s16(vmovl_s16(vget_high_s16(columns)), vget_high_s16(rows), stride));

    int16x8_t right = vandq_s16(dx, vdupq_n_s16(SUBPIXELS - 1));
    int16x8_t down = vandq_s16(dy, vdupq_n_s16(SUBPIXELS - 1));
    int16x8_t both = vrshrq_n_s16(vmulq_s16(right, down), SUBPIXEL_BITS);
    int16x8_t lower = vsliq_n_s16(vsubq_s16(down, both), both, 8);
    int16x8_t whole = vsliq_n_s16(vsubq_s16(vdupq_n_s16(SUBPIXELS), right), right, 8);
    int16x8x2_t pairs = vzipq_s16(vsubq_s16(whole, lower), lower);
    vst1q_u8(&batch->weights[4 * i], vreinterpretq_u8_s16(pairs.val[0]));
    vst1q_u8(&batch->weights[4 * (i + 4)], vreinterpretq_u8_s16(pairs.val[1]));
}

INLINE uint64_t locate(struct batch *batch, size_t i, const struct warp_row *row,
                       const struct warp_columns *columns, size_t x, struct warp_mode mode) {
    uint8x8_t rough = vdup_n_u8(0);
    int16x8_t depth = load_map(row->depth + x, mode.size, mode.max_depth_change, &rough);
    int16x8_t dx = vaddq_s16(vld1q_s16(columns->start + i),
                             vqdmulhq_s16(vld1q_s16(columns->parallax + i), depth));
    int16x8_t dy = vaddq_s16(vdupq_n_s16(row->start_y), vqdmulhq_n_s16(depth, row->parallax_y));
    if (!mode.is_calm) {
        int16x8_t haze = load_map(row->haze + x, mode.size, mode.max_haze_change, &rough);
        dx = vaddq_s16(dx, vqdmulhq_s16(wave_of(row, columns, i, 0, mode.crosses), haze));
        dy = vaddq_s16(dy, vqdmulhq_s16(wave_of(row, columns, i, 1, mode.crosses), haze));
    }
    store_lookups(batch, i, dx, dy, vld1q_s16(columns->skip + i), row->stride);
    return mode.size > 1 ? rough_blocks(rough, mode.size) : 0;
}

INLINE uint8x8_t load_two(const uint32_t *at) {
    return vld1_u8((const uint8_t *)at);
}

INLINE uint8x16_t load_four(const uint32_t *at) {
    return vld1q_u8((const uint8_t *)at);
}

/* Each of four weights in every lane. */
INLINE uint8x16x4_t spread(const uint8_t *weights) {
#ifdef __aarch64__
    return vld4q_dup_u8(weights);
#else
    return (uint8x16x4_t){{vld1q_dup_u8(weights), vld1q_dup_u8(weights + 1),
                           vld1q_dup_u8(weights + 2), vld1q_dup_u8(weights + 3)}};
#endif
}

INLINE uint8x16_t narrow(uint16x8_t first, uint16x8_t second) {
    return vcombine_u8(vrshrn_n_u16(first, SUBPIXEL_BITS), vrshrn_n_u16(second, SUBPIXEL_BITS));
}

/* Pixel `k` of two: its left column's sum in the low half, and its right one's in the high. */
INLINE uint16x8_t weigh_columns(const uint32_t *at, ptrdiff_t stride, uint8x8_t weights, int k) {
    uint64_t upper = 0x0101010100000000 + (0x0404040404040404 * (uint64_t)k);
    uint16x8_t sum = vmull_u8(load_two(at), vtbl1_u8(weights, vcreate_u8(upper)));
    return vmlal_u8(sum, load_two(at + stride),
                    vtbl1_u8(weights, vcreate_u8(upper + 0x0202020202020202)));
}

/* Two pixels with a lookup each. */
INLINE uint16x8_t weigh_apart(const uint32_t *source, ptrdiff_t stride, const struct batch *batch,
                              size_t i) {
    uint8x8_t weights = vld1_u8(&batch->weights[4 * i]);
    uint16x8_t first = weigh_columns(source + batch->offset[i], stride, weights, 0);
    uint16x8_t second = weigh_columns(source + batch->offset[i + 1] + 1, stride, weights, 1);
    return vaddq_u16(vcombine_u16(vget_low_u16(first), vget_low_u16(second)),
                     vcombine_u16(vget_high_u16(first), vget_high_u16(second)));
}

INLINE uint16x8_t weigh_two(const uint32_t *source, ptrdiff_t stride, const struct batch *batch,
                            size_t i) {
    const uint32_t *at = source + batch->offset[i];
    uint8x8x4_t weights = vld4_dup_u8(&batch->weights[4 * i]);
    uint16x8_t sum = vmull_u8(load_two(at), weights.val[0]);
    sum = vmlal_u8(sum, load_two(at + 1), weights.val[1]);
    sum = vmlal_u8(sum, load_two(at + stride), weights.val[2]);
    return vmlal_u8(sum, load_two(at + stride + 1), weights.val[3]);
}

INLINE uint8x16_t sample_four(const uint32_t *source, ptrdiff_t stride, const struct batch *batch,
                              size_t i, int size) {
    if (size == 1)
        return narrow(weigh_apart(source, stride, batch, i),
                      weigh_apart(source + 2, stride, batch, i + 2));
    if (size == 2)
        return narrow(weigh_two(source, stride, batch, i),
                      weigh_two(source + 2, stride, batch, i + 1));
    const uint32_t *at = source + batch->offset[i];
    const uint8x16_t pixels[] = {load_four(at), load_four(at + 1), load_four(at + stride),
                                 load_four(at + stride + 1)};
    uint8x16x4_t weights = spread(&batch->weights[4 * i]);
    uint16x8_t first = vmull_u8(vget_low_u8(pixels[0]), vget_low_u8(weights.val[0]));
    uint16x8_t second = vmull_u8(vget_high_u8(pixels[0]), vget_high_u8(weights.val[0]));
#pragma GCC unroll 3
    for (int k = 1; k < 4; k++) {
        first = vmlal_u8(first, vget_low_u8(pixels[k]), vget_low_u8(weights.val[k]));
        second = vmlal_u8(second, vget_high_u8(pixels[k]), vget_high_u8(weights.val[k]));
    }
    return narrow(first, second);
}

/* Both are loaded before either is stored, so that their work can be interleaved. */
INLINE void sample(uint32_t *out, const uint32_t *source, ptrdiff_t stride,
                   const struct batch *batch, size_t i, int size) {
    uint8x16_t first = sample_four(source, stride, batch, i, size);
    uint8x16_t second = sample_four(source + 4, stride, batch, i + (size_t)(4 / size), size);
    vst1q_u8((uint8_t *)out, first);
    vst1q_u8((uint8_t *)(out + 4), second);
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
    for (; weight == 128 && x + 4 <= count; x += 4)
        vst1q_u8((uint8_t *)(out + x), vrhaddq_u8(load_four(a + x), load_four(b + x)));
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
