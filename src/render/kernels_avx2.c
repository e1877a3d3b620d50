#include "render/kernels.h"

#include <immintrin.h>

#define INLINE static inline __attribute__((always_inline))

INLINE __m256i load(const void *at) {
    return _mm256_loadu_si256(at);
}

INLINE __m256i load_map(const uint8_t *at) {
    return _mm256_slli_epi16(_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)at)), 7);
}

INLINE __m256i shift_of(const struct warp_axis *axis, int x, __m256i start, __m256i haze,
                        __m256i depth) {
    __m256i wave = _mm256_add_epi16(_mm256_set1_epi16(axis->row_wave), load(axis->wave + x));
    if (axis->row_cross)
        wave = _mm256_add_epi16(
            wave, _mm256_mulhi_epi16(_mm256_set1_epi16(axis->row_cross), load(axis->cross + x)));
    __m256i parallax = _mm256_mulhi_epi16(_mm256_set1_epi16(axis->parallax), depth);
    return _mm256_add_epi16(_mm256_add_epi16(start, parallax), _mm256_mulhi_epi16(wave, haze));
}

INLINE void locate(struct warp_batch *batch, int i, const struct warp_row *row, int x) {
    __m256i haze = load_map(row->haze + x);
    __m256i depth = load_map(row->depth + x);
    __m256i dx = shift_of(&row->x, x, load(row->start_x + x), haze, depth);
    __m256i dy = shift_of(&row->y, x, _mm256_set1_epi16(row->start_y), haze, depth);

    __m256i columns = _mm256_add_epi16(_mm256_srai_epi16(dx, SUBPIXEL_BITS), load(row->skip + x));
    __m256i rows = _mm256_srai_epi16(dy, SUBPIXEL_BITS);
    __m256i steps = _mm256_set1_epi32(row->stride << 16 | 1);
    _mm256_storeu2_m128i((void *)&batch->offset[i + 8], (void *)&batch->offset[i],
                         _mm256_madd_epi16(_mm256_unpacklo_epi16(columns, rows), steps));
    _mm256_storeu2_m128i((void *)&batch->offset[i + 12], (void *)&batch->offset[i + 4],
                         _mm256_madd_epi16(_mm256_unpackhi_epi16(columns, rows), steps));

    __m256i right = _mm256_and_si256(dx, _mm256_set1_epi16(SUBPIXELS - 1));
    __m256i down = _mm256_and_si256(dy, _mm256_set1_epi16(SUBPIXELS - 1));
    __m256i both = _mm256_mulhrs_epi16(_mm256_slli_epi16(right, 15 - SUBPIXEL_BITS), down);
    /* Adding 255 times a weight moves it from a pair's low byte to its high one. */
    __m256i lower = _mm256_add_epi16(down, _mm256_mullo_epi16(both, _mm256_set1_epi16(255)));
    __m256i whole = _mm256_add_epi16(_mm256_set1_epi16(SUBPIXELS),
                                     _mm256_mullo_epi16(right, _mm256_set1_epi16(255)));
    _mm256_store_si256((void *)batch->upper[i], _mm256_sub_epi16(whole, lower));
    _mm256_store_si256((void *)batch->lower[i], lower);
}

INLINE __m256i load_pair(const uint32_t *at) {
    return _mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)at));
}

/* Pixels 0, 1, 4 and 5, each with its channels interleaved with its right neighbour's. That is the
 * order in which unpacking leaves them, and in which packing wants them. */
INLINE __m256i fetch(const uint32_t *source, const int32_t *offset) {
    const __m256i interleave = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15));
    __m256i low =
        _mm256_blend_epi32(load_pair(source + offset[0]), load_pair(source + offset[1] + 1), 0x0c);
    __m256i high = _mm256_blend_epi32(load_pair(source + offset[4] + 4),
                                      load_pair(source + offset[5] + 5), 0xc0);
    return _mm256_shuffle_epi8(_mm256_blend_epi32(low, high, 0xf0), interleave);
}

INLINE __m256i weigh(__m256i upper, __m256i lower, const struct warp_batch *batch, int i,
                     short first) {
    short a = (short)(0x0100 + (first * 0x0202));
    short b = (short)(a + 0x0202), c = (short)(a + 0x0808), d = (short)(b + 0x0808);
    __m256i spread = _mm256_setr_epi16(a, a, a, a, b, b, b, b, c, c, c, c, d, d, d, d);
    __m256i above = _mm256_broadcastsi128_si256(_mm_load_si128((const void *)batch->upper[i]));
    __m256i below = _mm256_broadcastsi128_si256(_mm_load_si128((const void *)batch->lower[i]));
    __m256i sum = _mm256_add_epi16(_mm256_maddubs_epi16(upper, _mm256_shuffle_epi8(above, spread)),
                                   _mm256_maddubs_epi16(lower, _mm256_shuffle_epi8(below, spread)));
    return _mm256_mulhrs_epi16(sum, _mm256_set1_epi16(1 << (15 - SUBPIXEL_BITS)));
}

INLINE __m256i sample(const uint32_t *source, int stride, const struct warp_batch *batch, int i) {
    const int32_t *offset = batch->offset + i;
    __m256i first, second;
    /* Maps are mostly smooth, so eight pixels mostly look the same whole number of pixels away. */
    if (_mm256_movemask_epi8(_mm256_cmpeq_epi32(load(offset), _mm256_set1_epi32(*offset))) == -1) {
        const uint32_t *at = source + *offset;
        __m256i a = load(at), b = load(at + 1), c = load(at + stride), d = load(at + stride + 1);
        first = weigh(_mm256_unpacklo_epi8(a, b), _mm256_unpacklo_epi8(c, d), batch, i, 0);
        second = weigh(_mm256_unpackhi_epi8(a, b), _mm256_unpackhi_epi8(c, d), batch, i, 2);
    } else {
        const uint32_t *below = source + stride;
        first = weigh(fetch(source, offset), fetch(below, offset), batch, i, 0);
        second = weigh(fetch(source + 2, offset + 2), fetch(below + 2, offset + 2), batch, i, 2);
    }
    return _mm256_packus_epi16(first, second);
}

static void warp(uint32_t *out, const struct warp_row *given, int count) {
    /* A copy, which the stores cannot alias, stays in registers. */
    const struct warp_row row = *given;
    struct warp_batch batch;
    int end = count & ~7;
    for (int x = 0; x < end; x += WARP_BATCH) {
        int size = end - x < WARP_BATCH ? end - x : WARP_BATCH;
        for (int i = 0; i < size; i += 16) {
            prefetch_ahead(row.haze + x + i, row.map_ahead);
            prefetch_ahead(row.depth + x + i, row.map_ahead);
            locate(&batch, i, &row, x + i);
        }
        for (int i = 0; i < size; i += 8) {
            prefetch_ahead(row.source + x + i + batch.offset[i], row.source_ahead);
            _mm256_storeu_si256((void *)(out + x + i),
                                sample(row.source + x + i, row.stride, &batch, i));
        }
    }
    warp_pixels(out, given, end, count);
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
    for (; x + 8 <= count; x += 8) {
        __m256i from = load(a + x), to = load(b + x);
        __m256i even = mix_lanes(_mm256_and_si256(from, low), _mm256_and_si256(to, low), weight);
        __m256i odd = mix_lanes(_mm256_srli_epi16(from, 8), _mm256_srli_epi16(to, 8), weight);
        _mm256_storeu_si256((void *)(out + x), _mm256_or_si256(_mm256_srli_epi16(even, 8),
                                                               _mm256_andnot_si256(low, odd)));
    }
    kernels_scalar.mix(out + x, a + x, b + x, count - x, weight);
}

const struct kernels kernels_avx2 = {"avx2", warp, blend, mix};
