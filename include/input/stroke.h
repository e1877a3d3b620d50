/* What a finger, or a mouse with its button down, meant between landing and lifting. */
#pragma once

#include "base/clock.h"
#include "input/input.h"

struct stroke {
    bool down;
    usec began;
    double start_x, start_y, x, y;
    double farthest;
};

enum stroke_kind { STROKE_DRAG, STROKE_TAP, STROKE_SWIPE };

void stroke_begin(struct stroke *stroke, double x, double y, usec at);
void stroke_move(struct stroke *stroke, double x, double y);
enum stroke_kind stroke_end(struct stroke *stroke, usec at, enum swipe *swipe);
