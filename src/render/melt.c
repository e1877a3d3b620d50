/* Where the columns of a melt are at each instant. */
#include "render/melt.h"

#include "base/random.h"

#include <math.h>

#define DOOM_COLUMNS 160
#define DOOM_ROWS 200
#define DOOM_TICS_PER_SECOND 35
#define DOOM_MAX_WAIT 15
#define DOOM_FALL_TICS 27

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

static void prepare(struct transition_painter *painter, const struct paint_context *context,
                    struct rect region) {
    melt_painter_prepare(painter, context, region,
                         melt_pose(painter->plan, painter->progress, region));
}

const struct transition_kind transition_melt = {
    .moves = true, .lay_out = lay_out_melt, .unsettled = unsettled, .prepare = prepare};
const struct transition_kind transition_doom = {
    .moves = true, .lay_out = lay_out_doom, .unsettled = unsettled, .prepare = prepare};
