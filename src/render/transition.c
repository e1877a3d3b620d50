#include "render/transition.h"

#include "render/transition_kind.h"

#include <math.h>

#define KIND(CONSTANT, name) [TRANSITION_##CONSTANT] = &transition_##name,
static const struct transition_kind *const kinds[] = {TRANSITION_TYPES(KIND)};

static bool is_vertical(enum direction direction) {
    return direction == DIRECTION_DOWN || direction == DIRECTION_UP;
}

struct transition_plan *transition_plan_create(const struct transition *transition,
                                               const struct view *view, uint64_t seed, usec limit) {
    enum direction direction = transition->direction;
    int axis = is_vertical(direction) != view_is_sideways(view);
    struct axis along = view_axis(view, axis), across = view_axis(view, !axis);
    struct transition_plan *plan = g_new(struct transition_plan, 1);
    *plan = (struct transition_plan){
        .kind = kinds[transition->type],
        .transition = *transition,
        .view = *view,
        .axis = axis,
        .backward = along.flipped != (direction == DIRECTION_UP || direction == DIRECTION_LEFT),
        .mirrored = across.flipped,
        .travel = along.length,
        .breadth = across.length,
        .pace = 1,
    };
    double extent = plan->kind->lay_out(plan, seed);
    usec natural = (usec)ceil(extent / plan->pace * USEC_PER_SEC);
    plan->length = MIN(transition->duration && natural ? transition->duration : natural, limit);
    if (plan->length != natural && plan->length > 0)
        plan->pace = extent / usec_to_seconds(plan->length);
    return plan;
}

void transition_plan_destroy(struct transition_plan *plan) {
    if (!plan)
        return;
    g_free(plan->pattern);
    g_free(plan);
}

usec transition_plan_length(const struct transition_plan *plan) {
    return plan->length;
}

struct rect transition_source_region(const struct transition *transition, const struct view *view) {
    if (!kinds[transition->type]->moves)
        return view->tile;
    struct rect edge = view->tile;
    if (is_vertical(transition->direction))
        edge.y = transition->direction == DIRECTION_DOWN ? 0 : view->height - edge.height;
    else
        edge.x = transition->direction == DIRECTION_RIGHT ? 0 : view->width - edge.width;
    return rect_bound(view->tile, edge);
}

double transition_progress(const struct transition_plan *plan, usec elapsed) {
    /* The nudge keeps a whole number of pixels or tics from rounding to just below itself. */
    return (plan->pace * usec_to_seconds(MAX(0, elapsed))) + 1e-7;
}

struct rect transition_unsettled(const struct transition_plan *plan, usec elapsed,
                                 struct rect region) {
    if (!plan->kind->unsettled)
        return region;
    return plan->kind->unsettled(plan, transition_progress(plan, elapsed), region);
}

struct transition_painter *transition_painter(const struct paint_context *context,
                                              const struct transition_plan *plan, usec elapsed,
                                              struct rect region) {
    struct transition_painter *painter = paint_allocate(context, 1, sizeof *painter);
    *painter = (struct transition_painter){
        .plan = plan, .progress = transition_progress(plan, elapsed), .old.area = region};
    plan->kind->prepare(painter, context, region);
    painter->old.area =
        rect_intersect(painter->old.area, view_turn(&plan->view, view_canvas(&plan->view)));
    return painter;
}
