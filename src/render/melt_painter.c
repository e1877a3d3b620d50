/*
 * A melt is painted row by row, like everything else. When it runs along the rows, each row is the
 * old one shifted. When it runs across them, one row of the frame takes from many of the old slide:
 *
 *         new new new new new         rows y - max_shift to y - min_shift of the old slide
 *     y   new  2   0  new  1          are in view. What is hidden of either slide is not
 *          0   3   1  new  2          painted, as far as whole sections allow.
 *          1   4   2   0   3
 */
#include "render/melt_painter.h"

#include <string.h>

#define SECTION (2 * WARP_BLOCK)
#define ROWS_AHEAD 2

/* The least and the greatest shift among the columns that cross SECTION pixels. */
struct section {
    int min_shift, max_shift;
};

/* Paints just the sections of one slide's rows that can be seen. */
struct sparse_painter {
    struct painter base;
    const struct transition_painter *transition;
    bool is_old;
};

struct melt {
    struct melt_pose pose;
    struct rect region;
    struct section *sections; /* from x = 0 */
    struct sparse_painter old, new;
};

static const struct painter *slide_of(const struct sparse_painter *painter) {
    return painter->is_old ? painter->transition->old.painter : painter->transition->slide;
}

static bool is_seen(const struct sparse_painter *painter, int x, int y) {
    const struct melt *melt = painter->transition->pose;
    struct section section = melt->sections[(unsigned)x / SECTION];
    if (!painter->is_old)
        return y < section.max_shift || y - section.min_shift >= painter->transition->plan->travel;
    return y + section.max_shift >= melt->region.y &&
           y + section.min_shift < melt->region.y + melt->region.height;
}

static void paint_sparse(const struct painter *base, struct scratch *scratch, struct span span,
                         uint32_t *out) {
    const struct sparse_painter *painter = (const void *)base;
    const struct melt *melt = painter->transition->pose;
    if (painter->is_old && span.y + melt->pose.min_shift >= melt->region.y &&
        span.y + melt->pose.max_shift < melt->region.y + melt->region.height) {
        painter_paint(slide_of(painter), scratch, span, out);
        return;
    }
    int end = span.x + span.count;
    for (int start = span.x - (span.x % SECTION); start < end; start += SECTION) {
        int stop = start;
        while (stop < end && is_seen(painter, stop, span.y))
            stop += SECTION;
        struct span part = span_between(span, start, stop);
        painter_paint(slide_of(painter), scratch, part, out + (part.x - span.x));
        start = stop;
    }
}

static const uint32_t *find_sparse(const struct painter *base, struct span span) {
    return painter_find(slide_of((const void *)base), span);
}

static const struct melt_column *column_at(const struct melt_pose *pose, int position) {
    const struct melt_column *column = pose->columns;
    for (size_t count = pose->count; count > 1; count -= count / 2)
        column += column[count / 2].start <= position ? count / 2 : 0;
    return column;
}

static inline void copy_run(uint32_t *out, const uint32_t *from, int count) {
    int done = 0;
    for (; done + 4 <= count; done += 4)
        memcpy(out + done, from + done, 4 * sizeof *out);
    if (count & 2)
        memcpy(out + done, from + done, 2 * sizeof *out);
    if (count & 1)
        out[count - 1] = from[count - 1];
}

/* The most common case of the default melt. Returns how many columns it has copied. */
static inline int copy_pairs(const struct melt_column *column, struct cached_rows old,
                             ptrdiff_t ahead, int count, uint32_t *out) {
    int pairs = (count - 1) / 2;
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < pairs; i++) {
        const uint32_t *from = old.rows[-column[i].shift] + old.skip + (2 * i);
        if (ahead)
            prefetch_ahead(from, ahead);
        memcpy(out + (2 * i), from, 2 * sizeof *out);
    }
    return pairs;
}

/* `old.rows` starts at the row that an unmoved column would show. `new_row` is read only if some of
 * the span is `uncovered`. */
static inline void copy_columns(const struct melt_pose *pose, struct cached_rows old,
                                ptrdiff_t ahead, bool uncovered, const uint32_t *new_row,
                                struct span span, uint32_t *out) {
    const struct melt_column *column = column_at(pose, span.x);
    int width = column->start + column->width - span.x;
    int x = 0;
    if (width == 2 && pose->column_width == 2 && !uncovered) {
        int pairs = copy_pairs(column, old, ahead, span.count, out);
        column += pairs;
        x = 2 * pairs;
    }
    for (;; width = (++column)->width) {
        const uint32_t *old_row = old.rows[-column->shift];
        const uint32_t *from = (old_row ? old_row + old.skip : new_row) + x;
        if (ahead)
            prefetch_ahead(from, ahead);
        if (x + width >= span.count) {
            copy_run(out + x, from, span.count - x);
            return;
        }
        if (width == 2)
            memcpy(out + x, from, 2 * sizeof *out);
        else
            copy_run(out + x, from, width);
        x += width;
    }
}

static void paint_across_rows(const struct painter *base, struct scratch *scratch, struct span span,
                              uint32_t *out) {
    const struct transition_painter *painter = (const void *)base;
    const struct melt *melt = painter->pose;
    int first = span.y - melt->pose.max_shift, last = span.y - melt->pose.min_shift;
    if (last < 0 || first >= painter->plan->travel) {
        painter_paint(painter->slide, scratch, span, out);
        return;
    }
    uint32_t *row = scratch_take_row(scratch);
    bool uncovered = first < 0 || last >= painter->plan->travel;
    const uint32_t *new_row = uncovered ? painter_pixels(&melt->new.base, scratch, span, row) : row;
    struct cached_painter source = painter->old;
    source.painter = &melt->old.base;
    struct cached_rows old = scratch_cached_rows(scratch, &source, span, first, last);
    old.rows += melt->pose.max_shift;
    /* Rows that have just been painted are in the processor's cache already. */
    if (painter_find(painter->old.painter,
                     (struct span){span.x, MAX(first, source.area.y), span.count}))
        copy_columns(&melt->pose, old, ROWS_AHEAD * painter->old.painter->stride, uncovered,
                     new_row, span, out);
    else
        copy_columns(&melt->pose, old, 0, uncovered, new_row, span, out);
    scratch_return_rows(scratch, 1);
}

static void paint_along_rows(const struct painter *base, struct scratch *scratch, struct span span,
                             uint32_t *out) {
    const struct transition_painter *painter = (const void *)base;
    const struct melt *melt = painter->pose;
    int shift = column_at(&melt->pose, span.y)->shift;
    struct span old = span_between(span, shift, shift + painter->plan->travel);
    struct span after = span_after(span, old);
    painter_paint(painter->slide, scratch, span_before(span, old), out);
    painter_paint(painter->old.painter, scratch, (struct span){old.x - shift, span.y, old.count},
                  out + (old.x - span.x));
    painter_paint(painter->slide, scratch, after, out + (after.x - span.x));
}

static struct section *sections_of(const struct melt *melt, const struct paint_context *context) {
    const struct melt_pose *pose = &melt->pose;
    int count = ((melt->region.x + melt->region.width) / SECTION) + 1;
    struct section *sections = paint_allocate(context, (size_t)count, sizeof *sections);
    for (int i = 0; i < count; i++)
        sections[i] = (struct section){pose->max_shift, pose->min_shift};
    for (const struct melt_column *column = pose->columns; column < pose->columns + pose->count;
         column++) {
        for (int i = column->start / SECTION; i * SECTION < column->start + column->width; i++) {
            sections[i].min_shift = MIN(sections[i].min_shift, column->shift);
            sections[i].max_shift = MAX(sections[i].max_shift, column->shift);
        }
    }
    return sections;
}

void melt_painter_prepare(struct transition_painter *painter, const struct paint_context *context,
                          struct rect region, struct melt_pose pose) {
    g_ptr_array_add(context->memory, pose.columns);
    struct melt *melt = paint_allocate(context, 1, sizeof *melt);
    const struct painter sparse = {.paint = paint_sparse, .find = find_sparse};
    *melt = (struct melt){.pose = pose,
                          .region = region,
                          .old = {sparse, painter, true},
                          .new = {sparse, painter, false}};
    painter->pose = melt;
    int spread = pose.max_shift - pose.min_shift;
    struct rect *area = &painter->old.area;
    if (painter->plan->axis == 0) {
        painter->base.paint = paint_along_rows;
        area->x -= pose.max_shift;
        area->width += spread;
        return;
    }
    melt->sections = sections_of(melt, context);
    painter->base.paint = paint_across_rows;
    painter->old.depth = spread + 1;
    area->y -= pose.max_shift;
    area->height += spread;
}
