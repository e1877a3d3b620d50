/* Each row takes a stretch of one strip of noise, from a place that its number and the time pick.
 */
#include "render/grain.h"

#include "base/random.h"
#include "render/scratch.h"

enum { STRIP = 16384 };

/* The standard deviation in levels, at an amount of 1. */
#define FULL_GRAIN 96

struct grain_painter {
    struct painter base;
    const struct painter *ground;
    uint64_t frame;
    uint32_t strip[STRIP];
};

static void paint(const struct painter *base, struct scratch *scratch, struct span span,
                  uint32_t *out) {
    const struct grain_painter *painter = (const void *)base;
    const uint32_t *ground =
        painter_pixels(painter->ground, scratch, span, scratch_take_row(scratch));
    int at = (int)((random_mix(painter->frame, (uint64_t)span.y) + (uint64_t)span.x) % STRIP);
    for (int done = 0; done < span.count; at = 0) {
        int count = MIN(span.count - done, STRIP - at);
        scratch->kernels->add(out + done, ground + done, painter->strip + at, count);
        done += count;
    }
    scratch_return_rows(scratch, 1);
}

const struct painter *grain_painter(const struct paint_context *context,
                                    const struct painter *ground, double amount, usec elapsed) {
    struct grain_painter *painter = paint_allocate(context, 1, sizeof *painter);
    painter->base.paint = paint;
    painter->ground = ground;
    painter->frame = (uint64_t)grain_frame(elapsed);
    /* The sum of two bytes, less its mean, has a standard deviation of 104.5. */
    uint32_t pixels[511];
    for (int sum = 0; sum < 511; sum++) {
        double level = (sum - 255) * amount * FULL_GRAIN / 104.5;
        int rounded = (int)(level < 0 ? level - 0.5 : level + 0.5);
        pixels[sum] = (uint8_t)CLAMP(rounded, -127, 127) * 0x010101U;
    }
    uint64_t seed = painter->frame;
    for (int i = 0; i < STRIP; i += 4) {
        uint64_t bits = random_next(&seed);
        for (int k = 0; k < 4; k++, bits >>= 16)
            painter->strip[i + k] = pixels[(bits & 0xff) + (bits >> 8 & 0xff)];
    }
    return &painter->base;
}
