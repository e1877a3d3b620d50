/* With no byte shuffle or byte multiply, pixels are split into even and odd channels. Each pixel
 * then has two 16-bit lanes, which share its weight. */
#include "render/kernels.h"

#include <emmintrin.h>

#define INLINE static inline __attribute__((always_inline))

INLINE __m128i load(const void *at) {
    return _mm_loadu_si128(at);
}

INLINE __m128i even(__m128i pixels) {
    return _mm_and_si128(pixels, _mm_set1_epi16(0xff));
}

INLINE __m128i odd(__m128i pixels) {
    return _mm_srli_epi16(pixels, 8);
}

INLINE __m128i load_map(const uint8_t *at) {
    __m128i bytes = _mm_loadl_epi64((const void *)at);
    return _mm_slli_epi16(_mm_unpacklo_epi8(bytes, _mm_setzero_si128()), 7);
}

INLINE __m128i shift_of(const struct warp_axis *axis, int x, __m128i start, __m128i parallax,
                        __m128i haze, __m128i depth) {
    __m128i wave = _mm_add_epi16(_mm_set1_epi16(axis->row_wave), load(axis->wave + x));
    if (axis->row_cross)
        wave = _mm_add_epi16(
            wave, _mm_mulhi_epi16(_mm_set1_epi16(axis->row_cross), load(axis->cross + x)));
    parallax = _mm_mulhi_epi16(parallax, depth);
    return _mm_add_epi16(_mm_add_epi16(start, parallax), _mm_mulhi_epi16(wave, haze));
}

INLINE void locate(struct warp_batch *batch, int i, const struct warp_row *row, int x) {
    __m128i haze = load_map(row->haze + x);
    __m128i depth = load_map(row->depth + x);
    __m128i dx =
        shift_of(&row->x, x, load(row->start_x + x), load(row->parallax_x + x), haze, depth);
    __m128i dy = shift_of(&row->y, x, _mm_set1_epi16(row->start_y), _mm_set1_epi16(row->parallax_y),
                          haze, depth);

    __m128i columns = _mm_add_epi16(_mm_srai_epi16(dx, SUBPIXEL_BITS), load(row->skip + x));
    __m128i rows = _mm_srai_epi16(dy, SUBPIXEL_BITS);
    __m128i steps = _mm_set1_epi32(row->stride << 16 | 1);
    _mm_store_si128((void *)&batch->offset[i],
                    _mm_madd_epi16(_mm_unpacklo_epi16(columns, rows), steps));
    _mm_store_si128((void *)&batch->offset[i + 4],
                    _mm_madd_epi16(_mm_unpackhi_epi16(columns, rows), steps));

    __m128i right = _mm_and_si128(dx, _mm_set1_epi16(SUBPIXELS - 1));
    __m128i down = _mm_and_si128(dy, _mm_set1_epi16(SUBPIXELS - 1));
    __m128i both = _mm_srli_epi16(
        _mm_add_epi16(_mm_mullo_epi16(right, down), _mm_set1_epi16(SUBPIXELS / 2)), SUBPIXEL_BITS);
    __m128i lower = _mm_add_epi16(down, _mm_mullo_epi16(both, _mm_set1_epi16(255)));
    __m128i whole =
        _mm_add_epi16(_mm_set1_epi16(SUBPIXELS), _mm_mullo_epi16(right, _mm_set1_epi16(255)));
    _mm_store_si128((void *)batch->upper[i], _mm_sub_epi16(whole, lower));
    _mm_store_si128((void *)batch->lower[i], lower);
}

struct sums {
    __m128i even, odd;
};

INLINE struct sums add_row(struct sums sums, __m128i left, __m128i right, const void *pairs) {
    __m128i weights = _mm_loadl_epi64(pairs);
    weights = _mm_unpacklo_epi16(weights, weights);
    sums.even = _mm_add_epi16(sums.even, _mm_mullo_epi16(even(left), even(weights)));
    sums.even = _mm_add_epi16(sums.even, _mm_mullo_epi16(even(right), odd(weights)));
    sums.odd = _mm_add_epi16(sums.odd, _mm_mullo_epi16(odd(left), even(weights)));
    sums.odd = _mm_add_epi16(sums.odd, _mm_mullo_epi16(odd(right), odd(weights)));
    return sums;
}

INLINE __m128 load_pairs(const uint32_t *first, const uint32_t *second) {
    return _mm_loadh_pi(_mm_castsi128_ps(_mm_loadl_epi64((const void *)first)),
                        (const void *)second);
}

INLINE struct sums fetch_row(struct sums sums, const uint32_t *source, const int32_t *offset,
                             const void *pairs) {
    __m128 low = load_pairs(source + offset[0], source + offset[1] + 1);
    __m128 high = load_pairs(source + offset[2] + 2, source + offset[3] + 3);
    return add_row(sums, _mm_castps_si128(_mm_shuffle_ps(low, high, 0x88)),
                   _mm_castps_si128(_mm_shuffle_ps(low, high, 0xdd)), pairs);
}

INLINE __m128i sample(const uint32_t *source, int stride, const struct warp_batch *batch, int i) {
    struct sums sums = {_mm_set1_epi16(SUBPIXELS / 2), _mm_set1_epi16(SUBPIXELS / 2)};
    sums = fetch_row(sums, source, batch->offset + i, batch->upper[i]);
    sums = fetch_row(sums, source + stride, batch->offset + i, batch->lower[i]);
    return _mm_or_si128(_mm_srli_epi16(sums.even, SUBPIXEL_BITS),
                        _mm_slli_epi16(_mm_srli_epi16(sums.odd, SUBPIXEL_BITS), 8));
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
            _mm_storeu_si128((void *)(out + x + i),
                             sample(row.source + x + i, row.stride, &batch, i));
        }
    }
    warp_pixels(out, given, end, count);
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
