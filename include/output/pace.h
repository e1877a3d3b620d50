/*
 * Chooses how an output draws motion, from what its frames have cost. It has no clock and no I/O.
 *
 * An even 30 frames a second looks better than 45 that come and go, so each step gives every frame
 * the same number of refreshes. At 60 Hz the steps are, from the best to the cheapest:
 *
 *     frames a second   60   30   30   20   20   15   15   12   12   10   10
 *     coarse                      x         x         x         x         x
 */
#pragma once

#include "base/clock.h"

#include <stdbool.h>

#define PACE_MAX_STEPS 12
/* This many separate hiccups in a short time are a step down. */
#define PACE_HICCUPS 4
#define PACE_SAMPLES 7

struct pace_step {
    int divisor;    /* the refreshes that each frame lasts */
    bool is_coarse; /* moving pictures are sampled at about half the cost */
};

struct pace_frame {
    usec interval; /* since the frame before it was shown */
    usec waited;   /* from when drawing should have started, since the loop has other work */
    usec drawing;
    bool is_late;
};

/* Its times count only motion, so a rest neither earns a better step nor forgets a bad one. */
struct pace {
    usec period;
    struct pace_step steps[PACE_MAX_STEPS];
    int step_count, current;
    usec now, changed_at;
    usec trial_ends;            /* of the last step up */
    usec hiccups[PACE_HICCUPS]; /* the newest first */
    int hiccup_count;
    usec drawing[PACE_SAMPLES]; /* a ring */
    int next_sample;
    /* For each better step: how long there has been room for it, and how long there has to be. */
    usec room[PACE_MAX_STEPS], patience[PACE_MAX_STEPS];
};

void pace_init(struct pace *pace, double refresh);
/* For each frame of a motion that has been shown. Returns the step for the frames after it. */
struct pace_step pace_note(struct pace *pace, struct pace_frame frame);
/* The median of the last few frames' drawing; 0 at first, and just after a change of step. */
usec pace_usual_drawing(const struct pace *pace);
