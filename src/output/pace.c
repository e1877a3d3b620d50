#include "output/pace.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Late frames this close together have one cause. */
#define HICCUP_LENGTH (200 * USEC_PER_MSEC)
#define HICCUP_WINDOW (2 * USEC_PER_SEC)
/* A long stall is still only one frame. */
#define MAX_INTERVAL (250 * USEC_PER_MSEC)

#define MIN_PATIENCE (2 * USEC_PER_SEC)
#define MAX_PATIENCE (128 * USEC_PER_SEC)
/* A step up that is undone sooner than this was a mistake. */
#define TRIAL_LENGTH (60 * USEC_PER_SEC)
/* What a frame takes from the room of a step that it would not have fitted. */
#define MISFIT_PENALTY USEC_PER_SEC
/* A step that only may fit is tried this many times later than one that is sure to. */
#define DOUBT 8

/* Sampling is coarse only from this rate down. */
#define SMOOTH_RATE 30

static void add_step(struct pace *pace, struct pace_step step) {
    for (int i = 0; i < pace->step_count; i++) {
        if (pace->steps[i].divisor == step.divisor && pace->steps[i].is_coarse == step.is_coarse)
            return;
    }
    pace->patience[pace->step_count] = MIN_PATIENCE;
    pace->steps[pace->step_count++] = step;
}

void pace_init(struct pace *pace, double refresh) {
    static const int rates[] = {60, SMOOTH_RATE, 20, 15, 12, 10};
    *pace = (struct pace){.period = llround(USEC_PER_SEC / refresh)};
    add_step(pace, (struct pace_step){.divisor = 1});
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        /* Rounded first, so that 29.97 Hz has the steps of 30 Hz. */
        int divisor = MAX(1, (int)lround(round(refresh) / rates[i]));
        add_step(pace, (struct pace_step){.divisor = divisor});
        if (rates[i] <= SMOOTH_RATE)
            add_step(pace, (struct pace_step){.divisor = divisor, .is_coarse = true});
    }
}

static int compare_times(const void *a, const void *b) {
    usec first = *(const usec *)a, second = *(const usec *)b;
    return (first > second) - (first < second);
}

usec pace_usual_drawing(const struct pace *pace) {
    usec sorted[PACE_SAMPLES];
    memcpy(sorted, pace->drawing, sizeof sorted);
    qsort(sorted, PACE_SAMPLES, sizeof *sorted, compare_times);
    return sorted[PACE_SAMPLES / 2];
}

static usec budget_of(const struct pace *pace, int step) {
    return pace->period * pace->steps[step].divisor;
}

/* What `drawing` at the current step would take at another, if all of it were moving pictures. */
static usec drawing_at(const struct pace *pace, int step, usec drawing) {
    return drawing * (pace->steps[pace->current].is_coarse ? 2 : 1) /
           (pace->steps[step].is_coarse ? 2 : 1);
}

/* If the time goes elsewhere, as to a slow link to the display, coarse sampling only costs detail.
 */
static bool is_coarse_in_vain(const struct pace *pace, int step, usec drawing) {
    return pace->steps[step].is_coarse &&
           drawing_at(pace, step, drawing) < budget_of(pace, step) / 8;
}

/* The best of the cheaper steps that can help. */
static int step_below(const struct pace *pace) {
    usec usual = pace_usual_drawing(pace);
    int found = pace->current;
    for (int step = pace->current + 1; step < pace->step_count; step++) {
        if (is_coarse_in_vain(pace, step, usual))
            continue;
        found = step;
        if (drawing_at(pace, step, usual) < budget_of(pace, step))
            break;
    }
    return found;
}

static void change_to(struct pace *pace, int step) {
    pace->current = step;
    pace->changed_at = pace->now;
    pace->hiccup_count = 0;
    memset(pace->room, 0, sizeof pace->room);
    memset(pace->drawing, 0, sizeof pace->drawing);
}

static void step_down(struct pace *pace) {
    int below = step_below(pace);
    if (below == pace->current)
        return;
    if (pace->now < pace->trial_ends) {
        usec patience = MIN(2 * pace->patience[pace->current], MAX_PATIENCE);
        for (int step = 0; step <= pace->current; step++)
            pace->patience[step] = MAX(pace->patience[step], patience);
    }
    change_to(pace, below);
}

/* Returns whether frames keep being late. */
static bool note_hiccup(struct pace *pace) {
    if (pace->hiccup_count > 0 && pace->now - pace->hiccups[0] < HICCUP_LENGTH)
        return false;
    memmove(pace->hiccups + 1, pace->hiccups, (PACE_HICCUPS - 1) * sizeof *pace->hiccups);
    pace->hiccups[0] = pace->now;
    pace->hiccup_count = MIN(pace->hiccup_count + 1, PACE_HICCUPS);
    return pace->hiccup_count == PACE_HICCUPS &&
           pace->now - pace->hiccups[PACE_HICCUPS - 1] <= HICCUP_WINDOW;
}

/* A step up needs a fifth of its time to spare, so a cost near the limit stays where it is. */
static void note_room(struct pace *pace, int step, struct pace_frame frame) {
    usec allowed = (budget_of(pace, step) * 4 / 5) - frame.waited;
    usec most = drawing_at(pace, step, frame.drawing);
    /* Coarse sampling saves less than half where much of the frame is something else. */
    usec least = MIN(most, frame.drawing * 5 / 4);
    if (frame.is_late || least > allowed)
        pace->room[step] = MAX(0, pace->room[step] - MISFIT_PENALTY);
    else
        pace->room[step] += most <= allowed ? frame.interval : frame.interval / DOUBT;
}

static void step_up_if_room(struct pace *pace, struct pace_frame frame) {
    usec usual = pace_usual_drawing(pace);
    for (int step = 0; step < pace->current; step++) {
        if (is_coarse_in_vain(pace, step, usual))
            continue;
        note_room(pace, step, frame);
        if (pace->room[step] < pace->patience[step])
            continue;
        pace->trial_ends = pace->now + TRIAL_LENGTH;
        change_to(pace, step);
    }
}

struct pace_step pace_note(struct pace *pace, struct pace_frame frame) {
    frame.interval = CLAMP(frame.interval, 0, MAX_INTERVAL);
    pace->now += frame.interval;
    pace->drawing[pace->next_sample] = frame.drawing;
    pace->next_sample = (pace->next_sample + 1) % PACE_SAMPLES;
    if (pace->now - pace->changed_at >= TRIAL_LENGTH) {
        for (int step = pace->current; step < pace->step_count; step++)
            pace->patience[step] = MIN_PATIENCE;
    }
    int before = pace->current;
    if (frame.is_late && note_hiccup(pace))
        step_down(pace);
    if (pace->current == before)
        step_up_if_room(pace, frame);
    return pace->steps[pace->current];
}
