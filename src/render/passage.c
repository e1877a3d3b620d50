/*
 * A melt is painted row by row, like everything else. When it runs along the rows, each row is the
 * old one shifted. When it runs across them, one row of the frame takes from many of the old slide:
 *
 *         new new new new new         rows y - max_shift to y - min_shift of the old slide
 *     y   new  2   0  new  1          are in view. Each is painted once, into a ring that stays
 *          0   3   1  new  2          in the cache, or is read where it lies if it is a still.
 *          1   4   2   0   3          Rows that are hidden are never painted.
 */
#include "render/passage.h"

#include <string.h>

#define ROWS_AHEAD 2

void passage_prepare(struct passage *passage, const struct painting *painting, struct rect region) {
    const struct scene *scene = painting->scene;
    *passage = (struct passage){.changing = scene->layers->transition != NULL};
    slide_prepare(&passage->slide, painting, &scene->layers->slide, region);
    if (!passage->changing)
        return;
    passage->pose = transition_pose(scene->layers->transition,
                                    scene->time - scene->layers->slide.began, region);
    const struct transition_pose *pose = &passage->pose;
    g_ptr_array_add(painting->memory, pose->columns);
    *(pose->axis ? &region.y : &region.x) -= pose->max_shift;
    *(pose->axis ? &region.height : &region.width) += pose->max_shift - pose->min_shift;
    struct rect canvas = view_turn(&scene->view, view_canvas(&scene->view));
    slide_prepare(&passage->old, painting, &scene->layers->old, rect_intersect(region, canvas));
}

bool passage_prefers_strips(const struct passage *passage) {
    return passage->changing && !passage->pose.fades && passage->pose.axis == 1;
}

static const struct column *column_at(const struct transition_pose *pose, int position) {
    const struct column *column = pose->columns;
    for (size_t count = pose->count; count > 1; count -= count / 2)
        column += column[count / 2].start <= position ? count / 2 : 0;
    return column;
}

void passage_walk_init(struct passage_walk *walk, const struct passage *passage,
                       struct brush *brush, struct rect piece) {
    *walk = (struct passage_walk){.passage = passage, .piece = piece};
    if (!passage_prefers_strips(passage))
        return;
    const struct column *column = column_at(&passage->pose, piece.x);
    const struct column *last = column_at(&passage->pose, piece.x + piece.width - 1);
    for (walk->min_shift = walk->max_shift = column->shift; column <= last; column++) {
        walk->min_shift = MIN(walk->min_shift, column->shift);
        walk->max_shift = MAX(walk->max_shift, column->shift);
    }
    int spread = walk->max_shift - walk->min_shift;
    walk->ring_rows = spread + 1;
    walk->next_row = MAX(0, piece.y - walk->max_shift);
    walk->old_rows = g_new0(const uint32_t *, piece.height + spread);
    size_t size = (size_t)walk->ring_rows * (size_t)piece.width;
    if (size > brush->ring_size) {
        /* The spread grows from frame to frame at first. Pages that are not used cost nothing. */
        g_free(brush->ring);
        brush->ring_size = MAX(size, (size_t)piece.width * (size_t)piece.height);
        brush->ring = g_new(uint32_t, brush->ring_size);
    }
}

void passage_walk_finish(struct passage_walk *walk) {
    g_free((void *)walk->old_rows);
}

void passage_walk_to(struct passage_walk *walk, struct brush *brush, int y) {
    struct rect piece = walk->piece;
    int last = MIN(y - walk->min_shift, walk->passage->pose.length - 1);
    for (; walk->old_rows && walk->next_row <= last; walk->next_row++) {
        int row = walk->next_row;
        uint32_t *slot = brush->ring + ((size_t)(row % walk->ring_rows) * (size_t)piece.width);
        walk->old_rows[row - piece.y + walk->max_shift] = slide_pixels(
            &walk->passage->old, brush, (struct span){piece.x, row, piece.width}, slot);
    }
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

static void paint_falling(const struct passage_walk *walk, struct brush *brush, struct span span,
                          uint32_t *out) {
    const struct passage *passage = walk->passage;
    int lowest = span.y - walk->max_shift, highest = span.y - walk->min_shift;
    if (highest < 0 || lowest >= passage->pose.length) {
        slide_paint(&passage->slide, brush, span, out);
        return;
    }
    const uint32_t *new_row = brush->rows[ROW_NEW];
    bool uncovered = lowest < 0 || highest >= passage->pose.length;
    if (uncovered)
        new_row = slide_pixels(&passage->slide, brush, span, brush->rows[ROW_NEW]);

    const uint32_t **old_rows = walk->old_rows + (span.y - walk->piece.y + walk->max_shift);
    ptrdiff_t ahead = ROWS_AHEAD * passage->old.picture->colour.stride;
    int skipped = span.x - walk->piece.x;
    const struct column *column = column_at(&passage->pose, span.x);
    int width = column->start + column->width - span.x;
    int x = 0;
    /* Most rows of the default melt, which need none of the tests below. */
    if (width == 2 && passage->pose.column_width == 2 && !uncovered) {
#pragma GCC unroll 4
        for (; x + 2 < span.count; x += 2, column++) {
            const uint32_t *from = old_rows[-column->shift] + skipped + x;
            prefetch_ahead(from, ahead);
            memcpy(out + x, from, 2 * sizeof *out);
        }
    }
    for (;; width = (++column)->width) {
        const uint32_t *old_row = old_rows[-column->shift];
        const uint32_t *from = (old_row ? old_row + skipped : new_row) + x;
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

static void paint_sliding(const struct passage *passage, struct brush *brush, struct span span,
                          uint32_t *out) {
    int shift = column_at(&passage->pose, span.y)->shift;
    struct span old = span_within(span, (struct rect){shift, span.y, passage->pose.length, 1});
    int before = old.x - span.x, done = before + old.count;
    if (before > 0)
        slide_paint(&passage->slide, brush, (struct span){span.x, span.y, before}, out);
    if (old.count > 0)
        slide_paint(&passage->old, brush, (struct span){old.x - shift, span.y, old.count},
                    out + before);
    if (done < span.count)
        slide_paint(&passage->slide, brush, (struct span){span.x + done, span.y, span.count - done},
                    out + done);
}

void passage_paint(const void *data, struct brush *brush, struct span span, uint32_t *out) {
    const struct passage_walk *walk = data;
    const struct passage *passage = walk->passage;
    if (!passage->changing)
        slide_paint(&passage->slide, brush, span, out);
    else if (passage->pose.fades)
        brush->kernels->mix(out, slide_pixels(&passage->old, brush, span, brush->rows[ROW_OLD]),
                            slide_pixels(&passage->slide, brush, span, brush->rows[ROW_NEW]),
                            span.count, passage->pose.weight);
    else if (walk->old_rows)
        paint_falling(walk, brush, span, out);
    else
        paint_sliding(passage, brush, span, out);
}
