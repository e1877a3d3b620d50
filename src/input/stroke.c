#include "input/stroke.h"

#include <math.h>

/* In shares of the screen. A slower or a slanting stroke only steers the parallax. */
#define TAP_SLOP 0.03
#define SHORTEST_SWIPE 0.1
#define SLOWEST_SWIPE 0.25 /* a second */
#define STRAIGHTNESS 1.3

void stroke_begin(struct stroke *stroke, double x, double y, usec at) {
    *stroke = (struct stroke){true, at, x, y, x, y, 0};
}

void stroke_move(struct stroke *stroke, double x, double y) {
    stroke->x = x;
    stroke->y = y;
    stroke->farthest = fmax(stroke->farthest, hypot(x - stroke->start_x, y - stroke->start_y));
}

enum stroke_kind stroke_end(struct stroke *stroke, usec at, enum swipe *swipe) {
    if (!stroke->down)
        return STROKE_DRAG;
    stroke->down = false;
    if (stroke->farthest <= TAP_SLOP)
        return STROKE_TAP;
    double across = stroke->x - stroke->start_x, down = stroke->y - stroke->start_y;
    double along = fmax(fabs(across), fabs(down));
    if (along < SHORTEST_SWIPE || along < STRAIGHTNESS * fmin(fabs(across), fabs(down)) ||
        along < SLOWEST_SWIPE * usec_to_seconds(at - stroke->began))
        return STROKE_DRAG;
    if (fabs(across) > fabs(down))
        *swipe = across < 0 ? SWIPE_LEFT : SWIPE_RIGHT;
    else
        *swipe = down < 0 ? SWIPE_UP : SWIPE_DOWN;
    return STROKE_SWIPE;
}
