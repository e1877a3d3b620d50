#include "render/kernels.h"

#include <immintrin.h>

#define INLINE static inline __attribute__((always_inline))

INLINE __m256i load(const void *at) {
    return _mm256_loadu_si256(at);
}

INLINE __m256i load_map(const uint8_t *at) {
    return _mm256_slli_epi16(_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)at)), 7);
}

INLINE __m256i haze_shift(const struct warp_axis *axis, int x, __m256i haze) {
    __m256i wave = _mm256_add_epi16(_mm256_set1_epi16(axis->row_wave), load(axis->wave + x));
    if (axis->row_cross)
        wave = _mm256_add_epi16(
            wave, _mm256_mulhi_epi16(_mm256_set1_epi16(axis->row_cross), load(axis->cross + x)));
    return _mm256_mulhi_epi16(wave, haze);
}

INLINE void locate(struct warp_batch *batch, int i, const struct warp_row *row, int x,
                   bool is_calm) {
    __m256i depth = load_map(row->depth + x);
    __m256i dx = _mm256_add_epi16(load(row->start_x + x),
                                  _mm256_mulhi_epi16(load(row->parallax_x + x), depth));
    __m256i dy = _mm256_add_epi16(_mm256_set1_epi16(row->start_y),
                                  _mm256_mulhi_epi16(_mm256_set1_epi16(row->parallax_y), depth));
    if (!is_calm) {
        __m256i haze = load_map(row->haze + x);
        prefetch_ahead(row->haze + x, row->map_ahead);
        dx = _mm256_add_epi16(dx, haze_shift(&row->x, x, haze));
        dy = _mm256_add_epi16(dy, haze_shift(&row->y, x, haze));
    }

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

/* Two of each lane's pixels, as `fetch` gives them, from four that lie side by side. `further` has
 * a 4 for each pixel that looks one further to the right. */
INLINE __m256i weigh_run(const uint32_t *at, int stride, __m256i further,
                         const struct warp_batch *batch, int i, char first) {
    const __m256i pairs = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 4, 1, 5, 2, 6, 3, 7, 4, 8, 5, 9, 6, 10, 7, 11));
    int64_t own = 0x0404040404040404 * first, next = own + 0x0404040404040404;
    __m256i order = _mm256_add_epi8(
        pairs, _mm256_shuffle_epi8(further, _mm256_setr_epi64x(own, next, own, next)));
    return weigh(_mm256_shuffle_epi8(load(at + first), order),
                 _mm256_shuffle_epi8(load(at + first + stride), order), batch, i, first);
}

INLINE __m256i sample(const uint32_t *source, int stride, const struct warp_batch *batch, int i,
                      bool is_scaled) {
    const int32_t *offset = batch->offset + i;
    int least = is_scaled && offset[7] < offset[0] ? offset[7] : offset[0];
    const uint32_t *at = source + least;
    __m256i further = _mm256_sub_epi32(load(offset), _mm256_set1_epi32(least));
    __m256i first, second;
    /* Maps are mostly smooth, so eight pixels mostly look the same whole number of pixels away. In
     * a picture that is scaled a little, some look one further. */
    if (!_mm256_testz_si256(further, _mm256_set1_epi32(is_scaled ? ~1 : ~0))) {
        const uint32_t *below = source + stride;
        first = weigh(fetch(source, offset), fetch(below, offset), batch, i, 0);
        second = weigh(fetch(source + 2, offset + 2), fetch(below + 2, offset + 2), batch, i, 2);
    } else if (is_scaled) {
        further = _mm256_slli_epi32(further, 2);
        first = weigh_run(at, stride, further, batch, i, 0);
        second = weigh_run(at, stride, further, batch, i, 2);
    } else {
        __m256i a = load(at), b = load(at + 1), c = load(at + stride), d = load(at + stride + 1);
        first = weigh(_mm256_unpacklo_epi8(a, b), _mm256_unpacklo_epi8(c, d), batch, i, 0);
        second = weigh(_mm256_unpackhi_epi8(a, b), _mm256_unpackhi_epi8(c, d), batch, i, 2);
    }
    return _mm256_packus_epi16(first, second);
}

INLINE void locate_batch(struct warp_batch *batch, const struct warp_row *row, int x, int size,
                         bool is_calm) {
    for (int i = 0; i < size; i += 16) {
        prefetch_ahead(row->depth + x + i, row->map_ahead);
        locate(batch, i, row, x + i, is_calm);
    }
}

INLINE void sample_batch(uint32_t *out, const struct warp_batch *batch, const struct warp_row *row,
                         int x, int size, bool is_scaled) {
    /* Copies, which the stores cannot alias, stay in registers. */
    const uint32_t *source = row->source + x;
    ptrdiff_t ahead = row->source_ahead;
    int stride = row->stride;
    for (int i = 0; i < size; i += 8) {
        prefetch_ahead(source + i + batch->offset[i], ahead);
        prefetch_ahead(out + i, 1024);
        _mm256_storeu_si256((void *)(out + i), sample(source + i, stride, batch, i, is_scaled));
    }
}

static void warp(uint32_t *out, const struct warp_row *row, int count) {
    struct warp_batch batch;
    int end = count & ~7;
    for (int x = 0; x < end; x += WARP_BATCH) {
        int size = end - x < WARP_BATCH ? end - x : WARP_BATCH;
        if (row->is_calm)
            locate_batch(&batch, row, x, size, true);
        else
            locate_batch(&batch, row, x, size, false);
        if (row->is_scaled)
            sample_batch(out + x, &batch, row, x, size, true);
        else
            sample_batch(out + x, &batch, row, x, size, false);
    }
    if (end < count)
        warp_pixels(out, row, end, count);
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
