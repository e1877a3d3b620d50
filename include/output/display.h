/* What every kind of output shares: when to draw, and what to do when a frame does not arrive. */
#pragma once

#include "output/output.h"

#include <systemd/sd-event.h>

/* A flip that has taken this long is lost. */
#define FLIP_TIMEOUT USEC_PER_SEC

struct display;

enum presented { PRESENT_SHOWN, PRESENT_PENDING, PRESENT_FAILED };

struct display_calls {
    /* After PRESENT_PENDING, the device calls display_flipped, display_mode_set or
     * display_failed. */
    enum presented (*present)(struct display *display, int buffer, struct rect damage);
    /* The rest may be NULL. */
    void (*set_power)(struct display *display, bool on);
    usec (*last_vblank)(struct display *display); /* 0 if the device has none */
    /* A frame has been pending for long. Returns when to ask again, or 0 if it is lost. */
    usec (*check_pending)(struct display *display);
    /* A frame was due, but nothing had changed. */
    void (*skipped)(struct display *display);
};

/* The event loop, and who hears of outputs. */
struct output_context {
    sd_event *loop;
    const struct output_listener *listener;
    void *data;
    GPtrArray *displays; /* all that have been added, which take turns on the loop */
};

struct display {
    struct output output;
    const struct display_calls *calls;
    const struct output_context *context;
    struct frame buffers[2];
    int buffer_count, back;

    enum { DISPLAY_IDLE, DISPLAY_HOLDING, DISPLAY_FLIPPING } state;
    sd_event_source *timer;
    usec period;
    usec wanted, wanted_since; /* the request, or USEC_NEVER; and when it was first owed */
    usec unshown_since; /* when the oldest frame that has not arrived was owed, or USEC_NEVER */
    usec requested_at;
    usec overdue_when_off;
    usec wait_time, draw_time; /* of the last frame */
    usec rest_until;           /* after a failure */
    usec last_shown, vblank;   /* `vblank` is any one of them, or 0 on a device that has none */
    /* Of the frame in hand: when it should be seen, its first chance, and its aim. */
    usec owed, due, target;
    bool in_motion, drawing;
    struct rect damage;
    int failures;
    struct pace pace;
};

/* The caller has filled in `output.name`, which is taken over, the mode and the buffers. */
void display_add(struct display *display, const struct display_calls *calls,
                 const struct output_context *context);
void display_remove(struct display *display);

/* `at` is the time of the vblank. */
void display_flipped(struct display *display, usec at);
/* The frame arrived by a modeset. `vblank` is 0 on a device that has none. */
void display_mode_set(struct display *display, usec vblank);
/* The pending frame will not arrive. */
void display_failed(struct display *display);
/* What is on screen is no longer known, so a whole frame is drawn. */
void display_redraw(struct display *display);

struct next_frame {
    usec ready_at, shown_at;
    bool follows_late_flip;
};

/* An estimate for the frame that will be presented next. False if none is on its way. */
bool display_next_frame(const struct display *display, usec now, struct next_frame *next);
