#include "input/gesture.h"

#include <math.h>

/* In shares of the screen. A slower or a slanting gesture only steers the parallax. */
#define TAP_SLOP 0.03
#define MIN_SWIPE 0.1
#define SLOWEST_SWIPE 0.25 /* a second */
#define STRAIGHTNESS 1.3

void gesture_begin(struct gesture_tracker *gesture, double x, double y, usec at) {
    *gesture = (struct gesture_tracker){
        .down = true, .began = at, .start_x = x, .start_y = y, .x = x, .y = y};
}

void gesture_move(struct gesture_tracker *gesture, double x, double y) {
    gesture->x = x;
    gesture->y = y;
    gesture->farthest = fmax(gesture->farthest, hypot(x - gesture->start_x, y - gesture->start_y));
}

enum gesture_kind gesture_end(struct gesture_tracker *gesture, usec at, enum swipe *swipe) {
    if (!gesture->down)
        return GESTURE_IS_DRAG;
    gesture->down = false;
    if (gesture->farthest <= TAP_SLOP)
        return GESTURE_IS_TAP;
    double across = gesture->x - gesture->start_x, down = gesture->y - gesture->start_y;
    double along = fmax(fabs(across), fabs(down));
    if (along < MIN_SWIPE || along < STRAIGHTNESS * fmin(fabs(across), fabs(down)) ||
        along < SLOWEST_SWIPE * usec_to_seconds(at - gesture->began))
        return GESTURE_IS_DRAG;
    if (fabs(across) > fabs(down))
        *swipe = across < 0 ? SWIPE_LEFT : SWIPE_RIGHT;
    else
        *swipe = down < 0 ? SWIPE_UP : SWIPE_DOWN;
    return GESTURE_IS_SWIPE;
}
