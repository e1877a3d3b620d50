/* `fade`, whose progress runs from 0 to 1, and `cut`, which is a fade of no length. */
#include "render/transition_kind.h"

static double lay_out_fade(struct transition_plan *plan, uint64_t seed) {
    return 1;
}

static double lay_out_cut(struct transition_plan *plan, uint64_t seed) {
    return 0;
}

static void paint(const struct painter *base, struct scratch *scratch, struct span span,
                  uint32_t *out) {
    const struct transition_painter *painter = (const void *)base;
    uint32_t *old_row = scratch_take_row(scratch), *new_row = scratch_take_row(scratch);
    scratch->kernels->mix(out, painter_pixels(painter->old.painter, scratch, span, old_row),
                          painter_pixels(painter->slide, scratch, span, new_row), span.count,
                          (uint8_t)MIN((painter->progress * 256) + 0.5, 255));
    scratch_return_rows(scratch, 2);
}

static void prepare(struct transition_painter *painter, const struct paint_context *context,
                    struct rect region) {
    painter->base.paint = paint;
}

const struct transition_kind transition_fade = {.lay_out = lay_out_fade, .prepare = prepare};
const struct transition_kind transition_cut = {.lay_out = lay_out_cut, .prepare = prepare};
