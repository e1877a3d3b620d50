/* Displays behind one interface. Everything happens on the event loop, and the listener is never
 * called from inside one of these functions, or of a backend's. A device's side of an output is in
 * output/display.h. */
#pragma once

#include "base/clock.h"
#include "base/frame.h"
#include "base/rect.h"
#include "output/pace.h"

#include <glib.h>
#include <stdbool.h>

struct mode {
    int width, height;
    double refresh;
};

#define RENDER_TIME_BUCKETS 10
/* The upper bound of each bucket of `render_times`. */
extern const usec render_time_bounds[RENDER_TIME_BUCKETS];

struct output_stats {
    uint64_t frames, dropped;
    uint64_t render_times[RENDER_TIME_BUCKETS + 1]; /* not cumulative; the last has the rest */
    usec render_time_total;
};

/* Read-only to the listener, but for `data`. A new mode removes the output and adds another. */
struct output {
    char *name; /* "HDMI-A-1", "fb0", "HEADLESS-1" */
    struct mode mode;
    struct mode larger_mode; /* offered by the panel, but passed over by default; else zero */
    int panel_rotation;      /* clockwise turn that makes the picture upright on this panel */
    bool powered;
    struct pace_step step; /* how motion is drawn: more cheaply while the box is too slow */
    struct output_stats stats;
    void *data;
};

struct output_listener {
    /* The mode that the config asks of this connector; zero fields leave the choice open. */
    struct mode (*wanted_mode)(void *data, const char *name);
    /* Each connector of a KMS card, with or without a display, perhaps many times. */
    void (*found_connector)(void *data, uint32_t card, uint32_t connector, const char *name);
    /* The screen keeps what it shows until the first frame is drawn. */
    void (*added)(void *data, struct output *output);
    void (*removed)(void *data, struct output *output);
    /* Draws the frame that will be seen at the monotonic time `shown_at`, and returns the bounds
     * of what changed. Empty bounds mean that nothing was written: no flip, and no buffer ages. */
    struct rect (*draw)(void *data, struct output *output, const struct frame *frame,
                        usec shown_at);
};

/* Asks for one call of `draw`, for the first frame seen at or after the monotonic time `at`; 0 is
 * as soon as can be. The earliest request wins, and a call uses it up. It may be made from `draw`.
 */
void output_request_frame(struct output *output, usec at);
/* No `draw` while off. Coming on draws a frame. Before the first frame, off lights nothing. */
void output_set_power(struct output *output, bool on);
/* The frames a second at which motion is drawn. */
double output_frame_rate(const struct output *output);
/* A sentence for a person about its step, or NULL at the best one. The caller frees it. */
char *output_describe_step(const struct output *output);
/* For the watchdog: how long frames that are due have not reached the display. It is 0 while the
 * output is off, and carries on from where it was when it comes on again. */
usec output_overdue(const struct output *output);
