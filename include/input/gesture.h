/* What a finger, or a mouse with its button down, meant between landing and lifting. */
#pragma once

#include "base/clock.h"

#include <stdbool.h>

enum swipe { SWIPE_LEFT, SWIPE_RIGHT, SWIPE_UP, SWIPE_DOWN };

struct gesture_tracker {
    bool down;
    usec began;
    double start_x, start_y, x, y;
    double farthest;
};

enum gesture_kind { GESTURE_IS_DRAG, GESTURE_IS_TAP, GESTURE_IS_SWIPE };

void gesture_begin(struct gesture_tracker *gesture, double x, double y, usec at);
void gesture_move(struct gesture_tracker *gesture, double x, double y);
enum gesture_kind gesture_end(struct gesture_tracker *gesture, usec at, enum swipe *swipe);
