/* With no byte shuffle or byte multiply, pixels are split into even and odd channels. Each pixel
 * then has two 16-bit lanes, which share its weight. */
#define LANES 8
#include "render/vector_warp.h"

#include <emmintrin.h>

INLINE __m128i load(const void *at) {
    return _mm_loadu_si128(at);
}

INLINE __m128i even(__m128i pixels) {
    return _mm_and_si128(pixels, _mm_set1_epi16(0xff));
}

INLINE __m128i odd(__m128i pixels) {
    return _mm_srli_epi16(pixels, 8);
}

INLINE __m128i distance(__m128i a, __m128i b) {
    return _mm_or_si128(_mm_subs_epu8(a, b), _mm_subs_epu8(b, a));
}

/* For each of 8 groups of 4, the sum of the two 16-bit lanes that it has in `low` or `high`. */
INLINE __m128i add_pairs(__m128i low, __m128i high) {
    const __m128i ones = _mm_set1_epi16(1);
    return _mm_packs_epi32(_mm_madd_epi16(low, ones), _mm_madd_epi16(high, ones));
}

INLINE __m128i add_bytes(__m128i bytes) {
    return _mm_add_epi16(even(bytes), odd(bytes));
}

/* In the low 16 bits of each group of 4. */
INLINE __m128i change_of(__m128i bytes) {
    return add_bytes(_mm_srli_epi32(distance(bytes, _mm_slli_epi32(bytes, 16)), 16));
}

/* The means of 8 groups, in 128ths of a level. Marks in `rough` those that change too much. */
INLINE __m128i load_map(const uint8_t *at, int size, uint8_t max_change, __m128i *rough) {
    __m128i bytes = load(at), mean, change;
    if (size == 1)
        return _mm_slli_epi16(_mm_unpacklo_epi8(bytes, _mm_setzero_si128()), 7);
    if (size == 2) {
        mean = _mm_slli_epi16(add_bytes(bytes), 6);
        change = distance(even(bytes), odd(bytes));
    } else {
        __m128i more = load(at + 16);
        mean = _mm_slli_epi16(add_pairs(add_bytes(bytes), add_bytes(more)), 5);
        change = _mm_packs_epi32(change_of(bytes), change_of(more));
    }
    *rough = _mm_or_si128(*rough, _mm_cmpgt_epi16(change, _mm_set1_epi16(max_change)));
    return mean;
}

/* A bit for each block. */
INLINE uint64_t rough_blocks(__m128i rough, int size) {
    int bits = _mm_movemask_epi8(rough);
    return size == 2 ? bits != 0 : ((bits & 0xff) != 0) | (bits > 0xff) << 1;
}

INLINE __m128i wave_of(const struct warp_row *row, const struct warp_columns *columns, size_t i,
                       int axis, bool crosses) {
    __m128i sum = _mm_add_epi16(_mm_set1_epi16(row->wave[axis]), load(columns->wave[axis] + i));
    if (!crosses)
        return sum;
    return _mm_add_epi16(
        sum, _mm_mulhi_epi16(_mm_set1_epi16(row->cross[axis]), load(columns->cross + i)));
}

INLINE void store_lookups(struct batch *batch, size_t i, __m128i dx, __m128i dy, __m128i skip,
                          int16_t stride) {
    __m128i columns = _mm_add_epi16(_mm_srai_epi16(dx, SUBPIXEL_BITS), skip);
    __m128i rows = _mm_srai_epi16(dy, SUBPIXEL_BITS);
    __m128i steps = _mm_set1_epi32(stride << 16 | 1);
    _mm_store_si128((void *)&batch->offset[i],
                    _mm_madd_epi16(_mm_unpacklo_epi16(columns, rows), steps));
    _mm_store_si128((void *)&batch->offset[i + 4],
                    _mm_madd_epi16(_mm_unpackhi_epi16(columns, rows), steps));

    __m128i right = _mm_and_si128(dx, _mm_set1_epi16(SUBPIXELS - 1));
    __m128i down = _mm_and_si128(dy, _mm_set1_epi16(SUBPIXELS - 1));
    __m128i both = _mm_srli_epi16(
        _mm_add_epi16(_mm_mullo_epi16(right, down), _mm_set1_epi16(SUBPIXELS / 2)), SUBPIXEL_BITS);
    /* Adding 255 times a weight moves it from a pair's low byte to its high one. */
    __m128i lower = _mm_add_epi16(down, _mm_mullo_epi16(both, _mm_set1_epi16(255)));
    __m128i whole =
        _mm_add_epi16(_mm_set1_epi16(SUBPIXELS), _mm_mullo_epi16(right, _mm_set1_epi16(255)));
    _mm_store_si128((void *)(batch->weights + weights_at(i, false)), _mm_sub_epi16(whole, lower));
    _mm_store_si128((void *)(batch->weights + weights_at(i, true)), lower);
}

INLINE uint64_t locate(struct batch *batch, size_t i, const struct warp_row *row,
                       const struct warp_columns *columns, size_t x, struct warp_mode mode) {
    __m128i rough = _mm_setzero_si128();
    __m128i depth = load_map(row->depth + x, mode.size, mode.max_depth_change, &rough);
    __m128i dx = _mm_add_epi16(load(columns->start + i),
                               _mm_mulhi_epi16(load(columns->parallax + i), depth));
    __m128i dy = _mm_add_epi16(_mm_set1_epi16(row->start_y),
                               _mm_mulhi_epi16(_mm_set1_epi16(row->parallax_y), depth));
    if (!mode.is_calm) {
        __m128i haze = load_map(row->haze + x, mode.size, mode.max_haze_change, &rough);
        dx = _mm_add_epi16(dx, _mm_mulhi_epi16(wave_of(row, columns, i, 0, mode.crosses), haze));
        dy = _mm_add_epi16(dy, _mm_mulhi_epi16(wave_of(row, columns, i, 1, mode.crosses), haze));
    }
    store_lookups(batch, i, dx, dy, load(columns->skip + i), row->stride);
    return mode.size > 1 ? rough_blocks(rough, mode.size) : 0;
}

struct sums {
    __m128i even, odd;
};

INLINE __m128 load_two(const uint32_t *first, const uint32_t *second) {
    return _mm_loadh_pi(_mm_castsi128_ps(_mm_loadl_epi64((const void *)first)),
                        (const void *)second);
}

/* Adds one row of four pixels' neighbours. `pairs` has the left one's weight and the right one's.
 */
INLINE struct sums add_row(struct sums sums, const uint32_t *source, const int32_t *offset,
                           __m128i pairs, int size) {
    const uint32_t *at = source + offset[0];
    __m128i left, right;
    if (size == 4) {
        left = load(at);
        right = load(at + 1);
    } else if (size == 2) {
        left = _mm_castps_si128(load_two(at, source + 2 + offset[1]));
        right = _mm_castps_si128(load_two(at + 1, source + 3 + offset[1]));
    } else {
        __m128 low = load_two(at, source + 1 + offset[1]);
        __m128 high = load_two(source + 2 + offset[2], source + 3 + offset[3]);
        left = _mm_castps_si128(_mm_shuffle_ps(low, high, 0x88));
        right = _mm_castps_si128(_mm_shuffle_ps(low, high, 0xdd));
    }
    sums.even = _mm_add_epi16(sums.even, _mm_mullo_epi16(even(left), even(pairs)));
    sums.even = _mm_add_epi16(sums.even, _mm_mullo_epi16(even(right), odd(pairs)));
    sums.odd = _mm_add_epi16(sums.odd, _mm_mullo_epi16(odd(left), even(pairs)));
    sums.odd = _mm_add_epi16(sums.odd, _mm_mullo_epi16(odd(right), odd(pairs)));
    return sums;
}

/* The pairs of weights for four pixels, each in both of its pixel's lanes. */
INLINE __m128i spread(const uint8_t *pairs, int size) {
    __m128i four = size == 1   ? _mm_loadl_epi64((const void *)pairs)
                   : size == 2 ? _mm_loadu_si32(pairs)
                               : _mm_loadu_si16(pairs);
    four = _mm_unpacklo_epi16(four, four);
    return size == 1   ? four
           : size == 2 ? _mm_shuffle_epi32(four, 0x50)
                       : _mm_shuffle_epi32(four, 0);
}

INLINE __m128i sample_four(const uint32_t *source, ptrdiff_t stride, const struct batch *batch,
                           size_t i, int size) {
    __m128i upper = spread(batch->weights + weights_at(i, false), size);
    __m128i lower = spread(batch->weights + weights_at(i, true), size);
    struct sums sums = {_mm_set1_epi16(SUBPIXELS / 2), _mm_set1_epi16(SUBPIXELS / 2)};
    sums = add_row(sums, source, batch->offset + i, upper, size);
    sums = add_row(sums, source + stride, batch->offset + i, lower, size);
    return _mm_or_si128(_mm_srli_epi16(sums.even, SUBPIXEL_BITS),
                        _mm_slli_epi16(_mm_srli_epi16(sums.odd, SUBPIXEL_BITS), 8));
}

INLINE void sample(uint32_t *out, const uint32_t *source, ptrdiff_t stride,
                   const struct batch *batch, size_t i, int size) {
    _mm_storeu_si128((void *)out, sample_four(source, stride, batch, i, size));
    _mm_storeu_si128((void *)(out + 4),
                     sample_four(source + 4, stride, batch, i + (size_t)(4 / size), size));
}

INLINE __m128i scale_lanes(__m128i lanes, __m128i by) {
    __m128i product = _mm_add_epi16(_mm_mullo_epi16(lanes, by), _mm_set1_epi16(128));
    return _mm_mulhi_epu16(product, _mm_set1_epi16(257));
}

INLINE __m128i scale(__m128i pixels, __m128i by) {
    return _mm_or_si128(scale_lanes(even(pixels), by),
                        _mm_slli_epi16(scale_lanes(odd(pixels), by), 8));
}

/* 255 less each pixel's top byte, in both of its lanes. */
INLINE __m128i clearness(__m128i pixels) {
    __m128i top = _mm_srli_epi32(pixels, 24);
    return _mm_xor_si128(_mm_or_si128(top, _mm_slli_epi32(top, 16)), _mm_set1_epi16(0xff));
}

static void blend(uint32_t *under, const uint32_t *over, int count, uint8_t opacity, bool behind) {
    const __m128i strength = _mm_set1_epi16(opacity), colour = _mm_set1_epi32(0xffffff);
    int x = 0;
    for (; x + 4 <= count; x += 4) {
        __m128i ink = load(over + x);
        if (_mm_movemask_epi8(_mm_cmpeq_epi8(ink, _mm_setzero_si128())) == 0xffff)
            continue;
        __m128i ground = load(under + x);
        if (behind)
            ink = scale(ink, scale_lanes(strength, clearness(ground)));
        else if (opacity < 255)
            ink = scale(ink, strength);
        __m128i sum = _mm_adds_epu8(ink, scale(ground, clearness(ink)));
        _mm_storeu_si128((void *)(under + x), _mm_or_si128(_mm_and_si128(colour, sum),
                                                           _mm_andnot_si128(colour, ground)));
    }
    kernels_scalar.blend(under + x, over + x, count - x, opacity, behind);
}

INLINE __m128i mix_lanes(__m128i a, __m128i b, uint8_t weight) {
    __m128i sum = _mm_add_epi16(_mm_mullo_epi16(a, _mm_set1_epi16((short)(256 - weight))),
                                _mm_mullo_epi16(b, _mm_set1_epi16(weight)));
    return odd(_mm_add_epi16(sum, _mm_set1_epi16(128)));
}

static void mix(uint32_t *out, const uint32_t *a, const uint32_t *b, int count, uint8_t weight) {
    int x = 0;
    for (; weight == 128 && x + 4 <= count; x += 4)
        _mm_storeu_si128((void *)(out + x), _mm_avg_epu8(load(a + x), load(b + x)));
    for (; x + 4 <= count; x += 4) {
        __m128i from = load(a + x), to = load(b + x);
        _mm_storeu_si128((void *)(out + x),
                         _mm_or_si128(mix_lanes(even(from), even(to), weight),
                                      _mm_slli_epi16(mix_lanes(odd(from), odd(to), weight), 8)));
    }
    kernels_scalar.mix(out + x, a + x, b + x, count - x, weight);
}

INLINE __m128i cover_lanes(__m128i under, __m128i over, __m128i clear) {
    __m128i alpha = _mm_xor_si128(clear, _mm_set1_epi16(0xff));
    __m128i sum = _mm_add_epi16(_mm_mullo_epi16(under, clear), _mm_mullo_epi16(over, alpha));
    return scale_lanes(sum, _mm_set1_epi16(1));
}

static void cover(uint32_t *under, const uint32_t *over, int count) {
    int x = 0;
    for (; x + 4 <= count; x += 4) {
        __m128i ground = load(under + x), ink = load(over + x), clear = clearness(ink);
        __m128i high =
            cover_lanes(odd(ground), odd(ink), _mm_or_si128(clear, _mm_set1_epi32(0xff0000)));
        _mm_storeu_si128(
            (void *)(under + x),
            _mm_or_si128(cover_lanes(even(ground), even(ink), clear), _mm_slli_epi16(high, 8)));
    }
    kernels_scalar.cover(under + x, over + x, count - x);
}

static void add(uint32_t *out, const uint32_t *pixels, const uint32_t *changes, int count) {
    const __m128i sign = _mm_set1_epi8(-128);
    int x = 0;
    for (; x + 4 <= count; x += 4) {
        __m128i sum = _mm_adds_epi8(_mm_xor_si128(load(pixels + x), sign), load(changes + x));
        _mm_storeu_si128((void *)(out + x), _mm_xor_si128(sum, sign));
    }
    kernels_scalar.add(out + x, pixels + x, changes + x, count - x);
}

const struct kernels kernels_sse2 = {"sse2", warp, blend, mix, cover, add};
