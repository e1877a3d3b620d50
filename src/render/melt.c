/*
 * A melt is painted row by row, like everything else. When it runs along the rows, each row is the
 * old one shifted. When it runs across them, one row of the frame takes from many of the old slide:
 *
 *         new new new new new         rows y - max_shift to y - min_shift of the old slide
 *     y   new  2   0  new  1          are in view, and come from the row cache. Rows that are
 *          0   3   1  new  2          hidden are never painted.
 *          1   4   2   0   3
 */
#include "render/melt.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

#define DOOM_COLUMNS 160
#define DOOM_ROWS 200
#define DOOM_TICS_PER_SECOND 35
#define DOOM_MAX_WAIT 15
#define DOOM_FALL_TICS 27

#define ROWS_AHEAD 2

/* Progress and waits are in pixels for a melt, and in tics for doom. */
struct pattern {
    bool doom;
    int column_width; /* of a melt */
    int count;
    int waits[];
};

/* Returns the longest wait. */
static int draw_waits(struct transition_plan *plan, const struct pattern *columns, uint64_t seed,
                      int most, int step) {
    struct pattern *pattern = g_malloc(sizeof *pattern + (columns->count * sizeof(int)));
    *pattern = *columns;
    plan->pattern = pattern;
    int wait = random_between(&seed, 0, most);
    int longest = 0;
    for (int i = 0; i < pattern->count; i++) {
        pattern->waits[i] = wait;
        longest = MAX(longest, wait);
        wait += random_between(&seed, -step, step);
        wait = CLAMP(wait, 0, most);
    }
    return longest;
}

static double lay_out_melt(struct transition_plan *plan, uint64_t seed) {
    const struct transition *transition = &plan->transition;
    double scale = plan->view.height / 1080.0;
    int width = MAX(1, (int)lround(transition->column_width * scale));
    struct pattern columns = {.column_width = width, .count = (plan->breadth + width - 1) / width};
    plan->pace = transition->speed * scale;
    return plan->travel + draw_waits(plan, &columns, seed, (int)(transition->spread * scale),
                                     (int)(transition->roughness * scale / 2));
}

static double lay_out_doom(struct transition_plan *plan, uint64_t seed) {
    struct pattern columns = {.doom = true, .count = DOOM_COLUMNS};
    plan->pace = DOOM_TICS_PER_SECOND;
    return draw_waits(plan, &columns, seed, DOOM_MAX_WAIT, 1) + DOOM_FALL_TICS;
}

static int doom_row(int tics) {
    return tics <= 5 ? (1 << MAX(0, tics)) - 1 : MIN(31 + (8 * (tics - 5)), DOOM_ROWS);
}

static int drop_of(const struct transition_plan *plan, int column, double progress) {
    const struct pattern *pattern = plan->pattern;
    double own = MAX(0, progress - pattern->waits[column]);
    if (!pattern->doom)
        return (int)MIN(own, plan->travel);
    int tics = (int)MIN(own, DOOM_FALL_TICS);
    double row = doom_row(tics);
    if (plan->transition.smooth)
        row += (own - tics) * (doom_row(tics + 1) - row);
    return (int)(row * plan->travel / DOOM_ROWS);
}

/* In the viewer's direction. */
static int column_edge(const struct transition_plan *plan, int column) {
    const struct pattern *pattern = plan->pattern;
    if (pattern->doom)
        return (int)(((int64_t)column * plan->breadth + DOOM_COLUMNS - 1) / DOOM_COLUMNS);
    return MIN(column * pattern->column_width, plan->breadth);
}

struct melt_pose melt_pose(const struct transition_plan *plan, double progress,
                           struct rect region) {
    const struct pattern *pattern = plan->pattern;
    int first = plan->axis ? region.x : region.y;
    int end = first + (plan->axis ? region.width : region.height);
    struct melt_pose pose = {.column_width = pattern->column_width,
                             .columns = g_new(struct melt_column, MIN(pattern->count, end - first)),
                             .min_shift = plan->travel,
                             .max_shift = -plan->travel};
    for (int i = 0; i < pattern->count; i++) {
        int column = plan->mirrored ? pattern->count - 1 - i : i;
        int left = column_edge(plan, column), right = column_edge(plan, column + 1);
        int start = MAX(first, plan->mirrored ? plan->breadth - right : left);
        int stop = MIN(end, plan->mirrored ? plan->breadth - left : right);
        if (start >= stop)
            continue;
        int shift = drop_of(plan, column, progress) * (plan->backward ? -1 : 1);
        pose.columns[pose.count++] =
            (struct melt_column){.start = start, .width = stop - start, .shift = shift};
        pose.min_shift = MIN(pose.min_shift, shift);
        pose.max_shift = MAX(pose.max_shift, shift);
    }
    return pose;
}

static struct rect unsettled(const struct transition_plan *plan, double progress,
                             struct rect region) {
    struct melt_pose pose = melt_pose(plan, progress, region);
    g_free(pose.columns);
    int start = MAX(0, pose.min_shift);
    int size = plan->travel + MIN(0, pose.max_shift) - start;
    return rect_intersect(region, plan->axis ? (struct rect){region.x, start, region.width, size}
                                             : (struct rect){start, region.y, size, region.height});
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

/* `old.rows` starts at the row that an unmoved column would show. `new_row` is read only if some
 * of the span is `uncovered`. */
static void copy_columns(const struct transition_painter *painter, struct cached_rows old,
                         bool uncovered, const uint32_t *new_row, struct span span, uint32_t *out) {
    const struct melt_pose *pose = painter->pose;
    ptrdiff_t ahead = ROWS_AHEAD * painter->old.painter->stride;
    const struct melt_column *column = column_at(pose, span.x);
    int width = column->start + column->width - span.x;
    int x = 0;
    /* Most rows of the default melt, which need none of the tests below. */
    if (width == 2 && pose->column_width == 2 && !uncovered) {
#pragma GCC unroll 4
        for (; x + 2 < span.count; x += 2, column++) {
            const uint32_t *from = old.rows[-column->shift] + old.skip + x;
            prefetch_ahead(from, ahead);
            memcpy(out + x, from, 2 * sizeof *out);
        }
    }
    for (;; width = (++column)->width) {
        const uint32_t *old_row = old.rows[-column->shift];
        const uint32_t *from = (old_row ? old_row + old.skip : new_row) + x;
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
    const struct melt_pose *pose = painter->pose;
    int first = span.y - pose->max_shift, last = span.y - pose->min_shift;
    if (last < 0 || first >= painter->plan->travel) {
        painter_paint(painter->slide, scratch, span, out);
        return;
    }
    struct cached_rows old = scratch_cached_rows(scratch, &painter->old, span, first, last);
    old.rows += pose->max_shift;
    uint32_t *row = scratch_take_row(scratch);
    bool uncovered = first < 0 || last >= painter->plan->travel;
    copy_columns(painter, old, uncovered,
                 uncovered ? painter_pixels(painter->slide, scratch, span, row) : row, span, out);
    scratch_return_rows(scratch, 1);
}

static void paint_along_rows(const struct painter *base, struct scratch *scratch, struct span span,
                             uint32_t *out) {
    const struct transition_painter *painter = (const void *)base;
    int shift = column_at(painter->pose, span.y)->shift;
    struct span old = span_between(span, shift, shift + painter->plan->travel);
    struct span after = span_after(span, old);
    painter_paint(painter->slide, scratch, span_before(span, old), out);
    painter_paint(painter->old.painter, scratch, (struct span){old.x - shift, span.y, old.count},
                  out + (old.x - span.x));
    painter_paint(painter->slide, scratch, after, out + (after.x - span.x));
}

static void prepare(struct transition_painter *painter, const struct paint_context *context,
                    struct rect region) {
    struct melt_pose *pose = paint_allocate(context, 1, sizeof *pose);
    *pose = melt_pose(painter->plan, painter->progress, region);
    g_ptr_array_add(context->memory, pose->columns);
    painter->pose = pose;
    int spread = pose->max_shift - pose->min_shift;
    struct rect *area = &painter->old.area;
    if (painter->plan->axis == 0) {
        painter->base.paint = paint_along_rows;
        area->x -= pose->max_shift;
        area->width += spread;
        return;
    }
    painter->base.paint = paint_across_rows;
    painter->old.depth = spread + 1;
    area->y -= pose->max_shift;
    area->height += spread;
}

const struct transition_kind transition_melt = {
    .moves = true, .lay_out = lay_out_melt, .unsettled = unsettled, .prepare = prepare};
const struct transition_kind transition_doom = {
    .moves = true, .lay_out = lay_out_doom, .unsettled = unsettled, .prepare = prepare};
