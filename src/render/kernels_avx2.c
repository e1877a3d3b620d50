#define LANES 16
#include "render/vector_warp.h"

#include <immintrin.h>

INLINE __m256i load(const void *at) {
    return _mm256_loadu_si256(at);
}

INLINE __m256i load_lanes(const void *low, const void *high) {
    return _mm256_loadu2_m128i(high, low);
}

INLINE __m256i distance(__m256i a, __m256i b) {
    return _mm256_or_si256(_mm256_subs_epu8(a, b), _mm256_subs_epu8(b, a));
}

/* The means of 16 groups, in 128ths of a level. Marks in `rough` those that change too much. */
INLINE __m256i load_map(const uint8_t *at, int size, uint8_t max_change, __m256i *rough) {
    if (size == 1)
        return _mm256_slli_epi16(_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)at)), 7);
    __m256i mean, change;
    if (size == 2) {
        mean = _mm256_maddubs_epi16(load(at), _mm256_set1_epi8(64));
        change = _mm256_abs_epi16(_mm256_maddubs_epi16(load(at), _mm256_set1_epi16(0x01ff)));
    } else {
        const __m256i halves =
            _mm256_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15, 0, 1, 4, 5, 8, 9,
                             12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
        __m256i even = _mm256_shuffle_epi8(load_lanes(at, at + 32), halves);
        __m256i odd = _mm256_shuffle_epi8(load_lanes(at + 16, at + 48), halves);
        __m256i left = _mm256_unpacklo_epi64(even, odd), right = _mm256_unpackhi_epi64(even, odd);
        mean = _mm256_add_epi16(_mm256_maddubs_epi16(left, _mm256_set1_epi8(32)),
                                _mm256_maddubs_epi16(right, _mm256_set1_epi8(32)));
        change = _mm256_maddubs_epi16(distance(left, right), _mm256_set1_epi8(1));
    }
    *rough = _mm256_or_si256(*rough, _mm256_cmpgt_epi16(change, _mm256_set1_epi16(max_change)));
    return mean;
}

/* A bit for each block. */
INLINE uint64_t rough_blocks(__m256i rough, int size) {
    __m256i smooth = _mm256_cmpeq_epi64(rough, _mm256_setzero_si256());
    uint32_t bits = (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(smooth)) ^ 0xf;
    return size == 4 ? bits : (bits & 3 ? 1U : 0U) | (bits > 3 ? 2U : 0U);
}

INLINE __m256i wave_of(const struct warp_row *row, const struct warp_columns *columns, size_t i,
                       int axis, bool crosses) {
    __m256i sum =
        _mm256_add_epi16(_mm256_set1_epi16(row->wave[axis]), load(columns->wave[axis] + i));
    if (!crosses)
        return sum;
    return _mm256_add_epi16(
        sum, _mm256_mulhi_epi16(_mm256_set1_epi16(row->cross[axis]), load(columns->cross + i)));
}

/* Stores lookups 0 to 3 and 8 to 11 from `low`, and the others from `high`. */
INLINE void store_in_order(void *to, __m256i low, __m256i high) {
    _mm256_store_si256(to, _mm256_permute2x128_si256(low, high, 0x20));
    _mm256_store_si256((__m256i *)to + 1, _mm256_permute2x128_si256(low, high, 0x31));
}

INLINE void store_lookups(struct batch *batch, size_t i, __m256i dx, __m256i dy, __m256i skip,
                          int16_t stride) {
    __m256i columns = _mm256_add_epi16(_mm256_srai_epi16(dx, SUBPIXEL_BITS), skip);
    __m256i rows = _mm256_srai_epi16(dy, SUBPIXEL_BITS);
    __m256i steps = _mm256_set1_epi32(stride << 16 | 1);
    store_in_order(batch->offset + i,
                   _mm256_madd_epi16(_mm256_unpacklo_epi16(columns, rows), steps),
                   _mm256_madd_epi16(_mm256_unpackhi_epi16(columns, rows), steps));

    __m256i right = _mm256_and_si256(dx, _mm256_set1_epi16(SUBPIXELS - 1));
    __m256i down = _mm256_and_si256(dy, _mm256_set1_epi16(SUBPIXELS - 1));
    __m256i both = _mm256_mulhrs_epi16(_mm256_slli_epi16(right, 15 - SUBPIXEL_BITS), down);
    /* Adding 255 times a weight moves it from a pair's low byte to its high one. */
    __m256i lower = _mm256_add_epi16(down, _mm256_mullo_epi16(both, _mm256_set1_epi16(255)));
    __m256i whole = _mm256_add_epi16(_mm256_set1_epi16(SUBPIXELS),
                                     _mm256_mullo_epi16(right, _mm256_set1_epi16(255)));
    _mm256_store_si256((void *)(batch->weights + weights_at(i, false)),
                       _mm256_sub_epi16(whole, lower));
    _mm256_store_si256((void *)(batch->weights + weights_at(i, true)), lower);
}

INLINE uint64_t locate(struct batch *batch, size_t i, const struct warp_row *row,
                       const struct warp_columns *columns, size_t x, struct warp_mode mode) {
    __m256i rough = _mm256_setzero_si256();
    __m256i depth = load_map(row->depth + x, mode.size, mode.max_depth_change, &rough);
    __m256i dx = _mm256_add_epi16(load(columns->start + i),
                                  _mm256_mulhi_epi16(load(columns->parallax + i), depth));
    __m256i dy = _mm256_add_epi16(_mm256_set1_epi16(row->start_y),
                                  _mm256_mulhi_epi16(_mm256_set1_epi16(row->parallax_y), depth));
    if (!mode.is_calm) {
        __m256i haze = load_map(row->haze + x, mode.size, mode.max_haze_change, &rough);
        dx = _mm256_add_epi16(dx,
                              _mm256_mulhi_epi16(wave_of(row, columns, i, 0, mode.crosses), haze));
        dy = _mm256_add_epi16(dy,
                              _mm256_mulhi_epi16(wave_of(row, columns, i, 1, mode.crosses), haze));
    }
    store_lookups(batch, i, dx, dy, load(columns->skip + i), row->stride);
    return mode.size > 1 ? rough_blocks(rough, mode.size) : 0;
}

INLINE __m256i load_pair(const uint32_t *at) {
    return _mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)at));
}

/* Pixels `first` and the next, and the two that are four further, each with its channels
 * interleaved with its right neighbour's. That is the order in which packing wants them. */
INLINE __m256i fetch(const uint32_t *source, const int32_t *offset, int first, int size) {
    const uint32_t *at = source + first;
    offset += first / size;
    if (size == 4) {
        const uint32_t *low = source + offset[0], *high = source + 4 + offset[1];
        __m256i left = load_lanes(low, high), right = load_lanes(low + 1, high + 1);
        return first == 0 ? _mm256_unpacklo_epi8(left, right) : _mm256_unpackhi_epi8(left, right);
    }
    if (size == 2) {
        const __m256i overlapping =
            _mm256_setr_epi8(0, 4, 1, 5, 2, 6, 3, 7, 4, 8, 5, 9, 6, 10, 7, 11, 0, 4, 1, 5, 2, 6, 3,
                             7, 4, 8, 5, 9, 6, 10, 7, 11);
        return _mm256_shuffle_epi8(load_lanes(at + offset[0], at + 4 + offset[2]), overlapping);
    }
    const __m256i apart = _mm256_setr_epi8(0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15, 0,
                                           4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15);
    __m256i low =
        _mm256_blend_epi32(load_pair(at + offset[0]), load_pair(at + 1 + offset[1]), 0x0c);
    __m256i high =
        _mm256_blend_epi32(load_pair(at + 4 + offset[4]), load_pair(at + 5 + offset[5]), 0xc0);
    return _mm256_shuffle_epi8(_mm256_blend_epi32(low, high, 0xf0), apart);
}

/* The weights of the same four pixels, once for each channel. */
INLINE __m256i spread(const uint8_t *pairs, int first, int size) {
    const int64_t start = 0x0100010001000100, step = 0x0202020202020202;
    __m256i order = _mm256_setr_epi64x(
        start + (first / size * step), start + ((first + 1) / size * step),
        start + ((first + 4) / size * step), start + ((first + 5) / size * step));
    __m256i eight = size == 1   ? _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)pairs))
                    : size == 2 ? _mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)pairs))
                                : _mm256_broadcastd_epi32(_mm_loadu_si32(pairs));
    return _mm256_shuffle_epi8(eight, order);
}

INLINE __m256i weigh(const uint32_t *source, ptrdiff_t stride, const struct batch *batch, size_t i,
                     int first, int size) {
    const int32_t *offset = batch->offset + i;
    __m256i upper =
        _mm256_maddubs_epi16(fetch(source, offset, first, size),
                             spread(batch->weights + weights_at(i, false), first, size));
    __m256i lower = _mm256_maddubs_epi16(fetch(source + stride, offset, first, size),
                                         spread(batch->weights + weights_at(i, true), first, size));
    return _mm256_mulhrs_epi16(_mm256_add_epi16(upper, lower),
                               _mm256_set1_epi16(1 << (15 - SUBPIXEL_BITS)));
}

INLINE void sample(uint32_t *out, const uint32_t *source, ptrdiff_t stride,
                   const struct batch *batch, size_t i, int size) {
    _mm256_storeu_si256((void *)out, _mm256_packus_epi16(weigh(source, stride, batch, i, 0, size),
                                                         weigh(source, stride, batch, i, 2, size)));
}

/* Each byte of `pixels` times the 16-bit lanes of `by`, over 255. Both lanes of a pixel agree. */
INLINE __m256i scale(__m256i pixels, __m256i by) {
    const __m256i half = _mm256_set1_epi16(128), over_255 = _mm256_set1_epi16(257);
    __m256i even = _mm256_mullo_epi16(_mm256_and_si256(pixels, _mm256_set1_epi16(0xff)), by);
    __m256i odd = _mm256_mullo_epi16(_mm256_srli_epi16(pixels, 8), by);
    even = _mm256_mulhi_epu16(_mm256_add_epi16(even, half), over_255);
    odd = _mm256_mulhi_epu16(_mm256_add_epi16(odd, half), over_255);
    return _mm256_or_si256(even, _mm256_slli_epi16(odd, 8));
}

/* 255 less each pixel's top byte, in both of its lanes. */
INLINE __m256i clearness(__m256i pixels) {
    const __m256i top = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(3, -1, 3, -1, 7, -1, 7, -1, 11, -1, 11, -1, 15, -1, 15, -1));
    return _mm256_xor_si256(_mm256_shuffle_epi8(pixels, top), _mm256_set1_epi16(0xff));
}

static void blend(uint32_t *under, const uint32_t *over, int count, uint8_t opacity, bool behind) {
    const __m256i strength = _mm256_set1_epi16(opacity);
    int x = 0;
    for (; x + 8 <= count; x += 8) {
        __m256i ink = load(over + x);
        if (_mm256_testz_si256(ink, ink))
            continue;
        __m256i ground = load(under + x);
        if (behind)
            ink = scale(ink, scale(strength, clearness(ground)));
        else if (opacity < 255)
            ink = scale(ink, strength);
        __m256i sum = _mm256_adds_epu8(ink, scale(ground, clearness(ink)));
        _mm256_storeu_si256((void *)(under + x),
                            _mm256_blendv_epi8(ground, sum, _mm256_set1_epi32(0xffffff)));
    }
    if (x < count)
        kernels_scalar.blend(under + x, over + x, count - x, opacity, behind);
}

INLINE __m256i mix_lanes(__m256i a, __m256i b, uint8_t weight) {
    __m256i sum = _mm256_add_epi16(_mm256_mullo_epi16(a, _mm256_set1_epi16((short)(256 - weight))),
                                   _mm256_mullo_epi16(b, _mm256_set1_epi16(weight)));
    return _mm256_add_epi16(sum, _mm256_set1_epi16(128));
}

static void mix(uint32_t *out, const uint32_t *a, const uint32_t *b, int count, uint8_t weight) {
    const __m256i low = _mm256_set1_epi16(0xff);
    int x = 0;
    for (; weight == 128 && x + 8 <= count; x += 8)
        _mm256_storeu_si256((void *)(out + x), _mm256_avg_epu8(load(a + x), load(b + x)));
    for (; x + 8 <= count; x += 8) {
        __m256i from = load(a + x), to = load(b + x);
        __m256i even = mix_lanes(_mm256_and_si256(from, low), _mm256_and_si256(to, low), weight);
        __m256i odd = mix_lanes(_mm256_srli_epi16(from, 8), _mm256_srli_epi16(to, 8), weight);
        _mm256_storeu_si256((void *)(out + x), _mm256_or_si256(_mm256_srli_epi16(even, 8),
                                                               _mm256_andnot_si256(low, odd)));
    }
    if (x < count)
        kernels_scalar.mix(out + x, a + x, b + x, count - x, weight);
}

INLINE __m256i cover_lanes(__m256i under, __m256i over, __m256i clear) {
    __m256i alpha = _mm256_xor_si256(clear, _mm256_set1_epi16(0xff));
    __m256i sum =
        _mm256_add_epi16(_mm256_mullo_epi16(under, clear), _mm256_mullo_epi16(over, alpha));
    return _mm256_mulhi_epu16(_mm256_add_epi16(sum, _mm256_set1_epi16(128)),
                              _mm256_set1_epi16(257));
}

static void cover(uint32_t *under, const uint32_t *over, int count) {
    const __m256i low = _mm256_set1_epi16(0xff);
    int x = 0;
    for (; x + 8 <= count; x += 8) {
        __m256i ground = load(under + x), ink = load(over + x), clear = clearness(ink);
        __m256i even =
            cover_lanes(_mm256_and_si256(ground, low), _mm256_and_si256(ink, low), clear);
        __m256i odd = cover_lanes(_mm256_srli_epi16(ground, 8), _mm256_srli_epi16(ink, 8),
                                  _mm256_or_si256(clear, _mm256_set1_epi32(0xff0000)));
        _mm256_storeu_si256((void *)(under + x), _mm256_or_si256(even, _mm256_slli_epi16(odd, 8)));
    }
    if (x < count)
        kernels_scalar.cover(under + x, over + x, count - x);
}

static void add(uint32_t *out, const uint32_t *pixels, const uint32_t *changes, int count) {
    const __m256i sign = _mm256_set1_epi8(-128);
    int x = 0;
    for (; x + 8 <= count; x += 8) {
        __m256i sum = _mm256_adds_epi8(_mm256_xor_si256(load(pixels + x), sign), load(changes + x));
        _mm256_storeu_si256((void *)(out + x), _mm256_xor_si256(sum, sign));
    }
    kernels_scalar.add(out + x, pixels + x, changes + x, count - x);
}

const struct kernels kernels_avx2 = {"avx2", warp, blend, mix, cover, add};
