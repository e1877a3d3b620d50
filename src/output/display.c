/*
 * A frame is drawn for the refresh at which it will be seen, starting one step before that:
 *
 *     refreshes   |       |       |       |
 *     divisor 2   [ draw ]..hold..[flip]  ^ target
 *
 * A device without vblank shows it at once, and the timer alone keeps the rate.
 */
#include "output/display.h"

#include "base/alarm.h"
#include "base/log.h"

#include <math.h>

#define MAX_REST USEC_PER_SEC
/* Frames this close together are motion, in which a late one shows. */
#define MOTION_GAP (100 * USEC_PER_MSEC)
#define MAX_DIVISOR 4
#define JUDGED_FRAMES 40
#define TOLERATED_MISSES 12
#define EASY_FRAMES 120

const usec render_time_bounds[RENDER_TIME_BUCKETS] = {500,   1000,  2000,  4000,  8000,
                                                      12000, 16000, 33000, 66000, 250000};

static struct display *display_of(struct output *output) {
    return (struct display *)output;
}

static usec step_of(const struct display *display) {
    return display->period * (display->in_motion ? display->output.rate_divisor : 1);
}

/* The first refresh from `earliest` on. */
static usec refresh_after(const struct display *display, usec earliest) {
    usec known = display->vblank ? display->vblank : display->last_shown;
    if (!display->vblank && !display->in_motion)
        return earliest;
    return known +
           (MAX(0, earliest - known + display->period - 1) / display->period * display->period);
}

static void schedule(struct display *display) {
    if (display->state != DISPLAY_IDLE || display->drawing)
        return;
    if (!display->output.powered || display->wanted == USEC_NEVER) {
        alarm_set(display->timer, USEC_NEVER);
        return;
    }
    usec now = clock_monotonic();
    usec earliest = MAX(MAX(display->wanted, display->rest_until), now + (display->period / 2));
    display->in_motion = earliest - display->last_shown < MOTION_GAP;
    display->due = refresh_after(
        display, MAX(earliest, display->last_shown + step_of(display) - (display->period / 2)));
    alarm_set(display->timer, display->due - step_of(display));
}

void output_request_frame(struct output *output, usec at) {
    struct display *display = display_of(output);
    if (at >= display->wanted)
        return;
    /* A request that changes nothing about the next frame must not put it off. */
    bool imminent =
        display->wanted != USEC_NEVER && display->due - step_of(display) <= clock_monotonic();
    display->wanted = at;
    display->wanted_since = MIN(display->wanted_since, MAX(at, clock_monotonic()));
    if (!imminent)
        schedule(display);
}

void display_redraw(struct display *display) {
    display->buffers[0].age = display->buffers[1].age = 0;
    output_request_frame(&display->output, 0);
    schedule(display);
}

void output_set_power(struct output *output, bool on) {
    struct display *display = display_of(output);
    if (output->powered)
        display->overdue_when_off = output_overdue(output);
    display->unshown_since = USEC_NEVER;
    if (on && display->overdue_when_off > 0)
        display->unshown_since = clock_monotonic() - display->overdue_when_off;
    output->powered = on;
    display->state = DISPLAY_IDLE;
    display->wanted = display->wanted_since = USEC_NEVER;
    display->failures = 0;
    if (display->calls->set_power)
        display->calls->set_power(display, on);
    display_redraw(display);
}

usec output_overdue(const struct output *output) {
    const struct display *display = (const struct display *)output;
    usec since = MIN(display->wanted_since, display->unshown_since);
    return output->powered ? MAX(0, clock_monotonic() - since) : 0;
}

static usec release_time(const struct display *display, usec target) {
    return target - (display->period * 7 / 8);
}

bool display_next_frame(const struct display *display, usec now, struct next_frame *next) {
    usec period = display->period, step = step_of(display);
    *next = (struct next_frame){.shown_at = display->due};
    if (display->state == DISPLAY_HOLDING) {
        next->shown_at = display->target;
        next->ready_at = release_time(display, display->target);
        return true;
    }
    if (!display->output.powered || display->wanted == USEC_NEVER)
        return false;
    if (display->state == DISPLAY_FLIPPING) {
        next->follows_late_flip = now > display->target + (period / 2);
        next->shown_at = display->target + step + (next->follows_late_flip ? period : 0);
    }
    next->ready_at = MAX(MAX(now, next->shown_at - step) + display->draw_time,
                         release_time(display, next->shown_at));
    return display->wanted <= next->shown_at;
}

/* An even 30 frames a second looks better than 45 that come and go. */
static void adapt_rate(struct display *display, bool missed) {
    struct output *output = &display->output;
    int divisor = output->rate_divisor;
    display->recent_misses += missed;
    if (display->recent_misses > TOLERATED_MISSES)
        divisor = MIN(divisor + 1, MAX_DIVISOR);
    else if (display->easy_frames >= EASY_FRAMES)
        divisor--;
    if (++display->recent_frames == JUDGED_FRAMES || divisor != output->rate_divisor)
        display->recent_frames = display->recent_misses = 0;
    if (divisor > output->rate_divisor)
        log_warning("%s: too slow for every refresh; drawing %.0f frames a second", output->name,
                    output->mode.refresh / divisor);
    if (divisor != output->rate_divisor)
        display->easy_frames = 0;
    output->rate_divisor = divisor;
}

static void note_shown(struct display *display, usec at) {
    usec period = display->period;
    if (display->vblank)
        display->vblank = at;
    else
        at = display->target + (MAX(0, at - display->target + (period / 2)) / period * period);
    usec late = MAX(0, at - display->due + (period / 2)) / period;
    display->output.stats.frames++;
    if (display->in_motion) {
        display->output.stats.dropped +=
            (uint64_t)((late + display->output.rate_divisor - 1) / display->output.rate_divisor);
        adapt_rate(display, late > 0);
    }
    display->last_shown = at;
    display->failures = 0;
    display->state = DISPLAY_IDLE;
    schedule(display);
}

void display_flipped(struct display *display, usec at) {
    if (display->state != DISPLAY_FLIPPING)
        return;
    display->unshown_since = USEC_NEVER;
    note_shown(display, at);
}

void display_mode_set(struct display *display, usec vblank) {
    usec now = clock_monotonic();
    /* Motion that advances only by recoveries is stuck, so for that it takes a flip to count. */
    if (display->wanted > now + MOTION_GAP)
        display->unshown_since = USEC_NEVER;
    display->vblank = vblank;
    note_shown(display, vblank ? vblank : now);
}

void display_failed(struct display *display) {
    display->failures++;
    display->rest_until =
        clock_monotonic() + MIN(display->period << MIN(display->failures, 10), MAX_REST);
    display->state = DISPLAY_IDLE;
    display_redraw(display);
}

static void present(struct display *display) {
    int buffer = display->back;
    display->state = DISPLAY_FLIPPING;
    enum presented result = display->calls->present(display, buffer, display->damage);
    if (result == PRESENT_FAILED) {
        display_failed(display);
        return;
    }
    display->back = (buffer + 1) % display->buffer_count;
    if (result == PRESENT_PENDING) {
        alarm_set(display->timer, clock_monotonic() + FLIP_TIMEOUT);
        return;
    }
    display_flipped(display, clock_monotonic());
}

static void note_cost(struct display *display, usec started, usec finished) {
    struct output_stats *stats = &display->output.stats;
    size_t bucket = 0;
    while (bucket < RENDER_TIME_BUCKETS && finished - started > render_time_bounds[bucket])
        bucket++;
    stats->render_times[bucket]++;
    stats->render_time_total += finished - started;
    display->draw_time = finished - started;
    /* From when it should have started, since other outputs share the loop. */
    usec cost = finished - (display->due - step_of(display));
    bool easy = cost < display->period * (display->output.rate_divisor - 1) * 3 / 4;
    display->easy_frames =
        easy ? display->easy_frames + 1 : MAX(0, display->easy_frames - (EASY_FRAMES / 4));
}

static void skip_frame(struct display *display) {
    /* Counted as a turn, or a scene that moves by less than a pixel would spin. */
    if (display->wanted != USEC_NEVER)
        display->last_shown = display->target;
    if (display->failures == 0)
        display->unshown_since = USEC_NEVER;
    schedule(display);
    if (display->calls->skipped)
        display->calls->skipped(display);
}

static void draw(struct display *display) {
    const struct output_context *context = display->context;
    usec now = clock_monotonic();
    /* A refresh rate is only known so well, so after a rest the device is asked where it is. */
    if (!display->in_motion && display->vblank)
        display->vblank = display->calls->last_vblank(display);
    usec earliest = MAX(display->due - (display->in_motion ? display->period / 2 : 0),
                        now + (display->period / 8));
    display->target = refresh_after(display, earliest);
    display->unshown_since = MIN(display->unshown_since, display->wanted_since);
    display->wanted = display->wanted_since = USEC_NEVER;
    display->drawing = true;
    struct frame *frame = &display->buffers[display->back];
    display->damage =
        context->listener->draw(context->data, &display->output, frame, display->target);
    display->drawing = false;
    if (rect_is_empty(display->damage)) {
        skip_frame(display);
        return;
    }
    for (int i = 0; i < display->buffer_count; i++)
        display->buffers[i].age += display->buffers[i].age > 0;
    frame->age = 1;
    note_cost(display, now, clock_monotonic());
    usec release = release_time(display, display->target);
    if (step_of(display) > display->period && release > clock_monotonic()) {
        display->state = DISPLAY_HOLDING;
        alarm_set(display->timer, release);
    } else {
        present(display);
    }
}

static void check_pending(struct display *display) {
    usec again = display->calls->check_pending(display);
    if (display->state != DISPLAY_FLIPPING)
        return;
    if (again)
        alarm_set(display->timer, again);
    else
        display_failed(display);
}

static int on_timer(sd_event_source *source, uint64_t now, void *data) {
    struct display *display = data;
    if (display->state == DISPLAY_IDLE) {
        draw(display);
    } else if (display->state == DISPLAY_HOLDING) {
        present(display);
    } else {
        check_pending(display);
    }
    return 0;
}

void display_add(struct display *display, const struct display_calls *calls,
                 const struct output_context *context) {
    struct output *output = &display->output;
    display->calls = calls;
    display->context = context;
    display->timer = alarm_create(context->loop, on_timer, display);
    display->period = llround(USEC_PER_SEC / output->mode.refresh);
    display->wanted = display->wanted_since = display->unshown_since = USEC_NEVER;
    output->powered = true;
    output->rate_divisor = 1;
    log_info("%s: %dx%d at %.2f Hz", output->name, output->mode.width, output->mode.height,
             output->mode.refresh);
    context->listener->added(context->data, output);
}

void display_remove(struct display *display) {
    display->context->listener->removed(display->context->data, &display->output);
    display->timer = sd_event_source_disable_unref(display->timer);
    g_clear_pointer(&display->output.name, g_free);
}
