/* The patterns and timing of the transitions. */
#include "render/transition.h"

#include "base/random.h"

#include <glib.h>
#include <math.h>

#define DOOM_COLUMNS 160
#define DOOM_ROWS 200
#define DOOM_TICS_PER_SECOND 35
#define DOOM_MAX_WAIT 15
#define DOOM_FALL_TICS 27

struct transition_plan {
    struct transition transition;
    struct view view;
    int axis;                /* turned */
    bool backward, mirrored; /* the fall, and the order of the columns, against the turned axes */
    int travel, breadth;
    int column_width; /* of a melt */
    int count;
    int *waits;  /* for each column: pixels in a melt, and tics in doom */
    double pace; /* those, or whole fades, a second */
    usec length;
};

static bool is_vertical(enum direction direction) {
    return direction == DIRECTION_DOWN || direction == DIRECTION_UP;
}

/* Returns the longest wait. */
static int draw_waits(struct transition_plan *plan, uint64_t seed, int most, int step) {
    plan->waits = g_new(int, plan->count);
    int wait = random_between(&seed, 0, most);
    int longest = 0;
    for (int i = 0; i < plan->count; i++) {
        plan->waits[i] = wait;
        longest = MAX(longest, wait);
        wait += random_between(&seed, -step, step);
        wait = CLAMP(wait, 0, most);
    }
    return longest;
}

/* Returns the motion's whole extent, in the units of `pace`. */
static double lay_out(struct transition_plan *plan, uint64_t seed) {
    const struct transition *transition = &plan->transition;
    double scale = plan->view.height / 1080.0;
    plan->pace = 1;
    if (transition->type == TRANSITION_DOOM) {
        plan->count = DOOM_COLUMNS;
        plan->pace = DOOM_TICS_PER_SECOND;
        return draw_waits(plan, seed, DOOM_MAX_WAIT, 1) + DOOM_FALL_TICS;
    }
    if (transition->type != TRANSITION_MELT)
        return transition->type == TRANSITION_FADE;
    plan->column_width = MAX(1, (int)lround(transition->column_width * scale));
    plan->count = (plan->breadth + plan->column_width - 1) / plan->column_width;
    plan->pace = transition->speed * scale;
    return plan->travel + draw_waits(plan, seed, (int)(transition->spread * scale),
                                     (int)(transition->roughness * scale / 2));
}

struct transition_plan *transition_plan_create(const struct transition *transition,
                                               const struct view *view, uint64_t seed, usec limit) {
    struct transition_plan *plan = g_new0(struct transition_plan, 1);
    plan->transition = *transition;
    plan->view = *view;
    plan->axis = is_vertical(transition->direction) != view_is_sideways(view);
    struct axis along = view_axis(view, plan->axis), across = view_axis(view, !plan->axis);
    plan->backward = along.flipped != (transition->direction == DIRECTION_UP ||
                                       transition->direction == DIRECTION_LEFT);
    plan->mirrored = across.flipped;
    plan->travel = along.length;
    plan->breadth = across.length;

    double extent = lay_out(plan, seed);
    usec natural = (usec)ceil(extent / plan->pace * USEC_PER_SEC);
    plan->length = MIN(transition->duration && natural ? transition->duration : natural, limit);
    if (plan->length != natural && plan->length > 0)
        plan->pace = extent / usec_to_seconds(plan->length);
    return plan;
}

void transition_plan_destroy(struct transition_plan *plan) {
    if (plan)
        g_free(plan->waits);
    g_free(plan);
}

usec transition_plan_length(const struct transition_plan *plan) {
    return plan->length;
}

struct rect transition_source_region(const struct transition *transition, const struct view *view) {
    if (transition->type != TRANSITION_MELT && transition->type != TRANSITION_DOOM)
        return view->tile;
    struct rect edge = view->tile;
    if (is_vertical(transition->direction))
        edge.y = transition->direction == DIRECTION_DOWN ? 0 : view->height - edge.height;
    else
        edge.x = transition->direction == DIRECTION_RIGHT ? 0 : view->width - edge.width;
    return rect_bound(view->tile, edge);
}

static int doom_row(int tics) {
    return tics <= 5 ? (1 << MAX(0, tics)) - 1 : MIN(31 + (8 * (tics - 5)), DOOM_ROWS);
}

static int drop_of(const struct transition_plan *plan, int column, double progress) {
    double own = MAX(0, progress - plan->waits[column]);
    if (plan->transition.type == TRANSITION_MELT)
        return (int)MIN(own, plan->travel);
    int tics = (int)MIN(own, DOOM_FALL_TICS);
    double row = doom_row(tics);
    if (plan->transition.smooth)
        row += (own - tics) * (doom_row(tics + 1) - row);
    return (int)(row * plan->travel / DOOM_ROWS);
}

/* In the viewer's direction. */
static int column_edge(const struct transition_plan *plan, int column) {
    if (plan->transition.type == TRANSITION_DOOM)
        return (int)(((int64_t)column * plan->breadth + DOOM_COLUMNS - 1) / DOOM_COLUMNS);
    return MIN(column * plan->column_width, plan->breadth);
}

static struct rect unsettled_part(const struct transition_pose *pose, struct rect region) {
    int start = MAX(0, pose->min_shift);
    int size = pose->length + MIN(0, pose->max_shift) - start;
    return rect_intersect(region, pose->axis ? (struct rect){region.x, start, region.width, size}
                                             : (struct rect){start, region.y, size, region.height});
}

struct transition_pose transition_pose(const struct transition_plan *plan, usec elapsed,
                                       struct rect region) {
    /* The nudge keeps a whole number of pixels or tics from rounding to just below itself. */
    double progress = (plan->pace * usec_to_seconds(MAX(0, elapsed))) + 1e-7;
    if (!plan->waits)
        return (struct transition_pose){.fades = true,
                                        .weight = (uint8_t)MIN((progress * 256) + 0.5, 255),
                                        .unsettled = region};

    int first = plan->axis ? region.x : region.y;
    int end = first + (plan->axis ? region.width : region.height);
    struct transition_pose pose = {.axis = plan->axis,
                                   .length = plan->travel,
                                   .column_width = plan->column_width,
                                   .columns = g_new(struct column, MIN(plan->count, end - first)),
                                   .min_shift = plan->travel,
                                   .max_shift = -plan->travel};
    for (int i = 0; i < plan->count; i++) {
        int column = plan->mirrored ? plan->count - 1 - i : i;
        int left = column_edge(plan, column), right = column_edge(plan, column + 1);
        int start = MAX(first, plan->mirrored ? plan->breadth - right : left);
        int stop = MIN(end, plan->mirrored ? plan->breadth - left : right);
        if (start >= stop)
            continue;
        int shift = drop_of(plan, column, progress) * (plan->backward ? -1 : 1);
        pose.columns[pose.count++] = (struct column){start, stop - start, shift};
        pose.min_shift = MIN(pose.min_shift, shift);
        pose.max_shift = MAX(pose.max_shift, shift);
    }
    pose.unsettled = unsettled_part(&pose, region);
    return pose;
}
