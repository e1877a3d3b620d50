/*
 * A frame is drawn for the refresh at which it will be seen, starting one step before that:
 *
 *     refreshes   |       |       |       |
 *     divisor 2   [ draw ]..hold..[flip]  ^ target
 *
 * A device without vblank shows it at once, and the timer alone keeps the rate. The divisor is
 * chosen by output/pace.h.
 */
#include "output/display.h"

#include "base/alarm.h"
#include "base/log.h"

#define MAX_REST USEC_PER_SEC
/* Frames this close together are motion, in which a late one shows. */
#define MOTION_GAP (100 * USEC_PER_MSEC)

const usec render_time_bounds[RENDER_TIME_BUCKETS] = {500,   1000,  2000,  4000,  8000,
                                                      12000, 16000, 33000, 66000, 250000};

static struct display *display_of(struct output *output) {
    return (struct display *)output;
}

static usec step_of(const struct display *display) {
    return display->period * (display->in_motion ? display->output.step.divisor : 1);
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
    usec half = display->period / 2, wanted = MAX(display->wanted, display->rest_until);
    /* By the request and not by the clock, so that a loop that was held up finds its frame late. */
    display->in_motion =
        MAX(wanted, display->requested_at + half) - display->last_shown < MOTION_GAP;
    usec turn = MAX(display->last_shown, display->requested_at) + step_of(display) - half;
    display->owed = refresh_after(display, MAX(wanted, turn));
    display->due = refresh_after(display, MAX(MAX(wanted, turn), clock_monotonic() + half));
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
    display->requested_at = clock_monotonic();
    display->wanted_since = MIN(display->wanted_since, MAX(at, display->requested_at));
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

/* Without vblank it is the last moment, since any earlier one would vary with the frame's cost. */
static usec release_time(const struct display *display, usec target) {
    if (!display->vblank && step_of(display) > display->period)
        return target;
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

double output_frame_rate(const struct output *output) {
    return output->mode.refresh / output->step.divisor;
}

char *output_describe_step(const struct output *output) {
    if (output->step.divisor > 1)
        return g_strdup_printf("too slow for %.4g Hz, so drawing %.4g frames a second%s",
                               output->mode.refresh, output_frame_rate(output),
                               output->step.is_coarse ? ", and moving pictures with less detail"
                                                      : "");
    if (output->step.is_coarse)
        return g_strdup_printf("too slow for %.4g Hz, so drawing moving pictures with less detail",
                               output->mode.refresh);
    return NULL;
}

/* Displays that take turns may not wait for each other now, but would at a higher rate. */
static usec drawing_of_others(const struct display *display, usec now) {
    const GPtrArray *displays = display->context->displays;
    usec total = 0;
    for (guint i = 0; i < displays->len; i++) {
        const struct display *other = displays->pdata[i];
        if (other != display && other->in_motion && now - other->last_shown < 2 * MOTION_GAP)
            total += other->draw_time;
    }
    return total;
}

static void adapt(struct display *display, usec shown_at, bool is_late) {
    struct output *output = &display->output;
    int before = display->pace.current;
    struct pace_frame frame = {
        .interval = shown_at - display->last_shown,
        .waited = MAX(display->wait_time, drawing_of_others(display, shown_at)),
        .drawing = display->draw_time,
        .is_late = is_late,
    };
    output->step = pace_note(&display->pace, frame);
    if (display->pace.current == before)
        return;
    g_autofree char *words = output_describe_step(output);
    if (display->pace.current > before)
        log_warning("%s: %s", output->name, words);
    else
        log_info("%s: %s", output->name, words ? words : "fast enough again");
}

static void note_shown(struct display *display, usec at) {
    usec period = display->period;
    if (display->vblank)
        display->vblank = at;
    else
        at = display->target + (MAX(0, at - display->target + (period / 2)) / period * period);
    usec late = MAX(0, at - display->owed + (period / 2)) / period;
    display->output.stats.frames++;
    if (display->in_motion) {
        int divisor = display->output.step.divisor;
        display->output.stats.dropped += (uint64_t)((late + divisor - 1) / divisor);
        adapt(display, at, late > 0);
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
    display->wait_time = MAX(0, started - (display->owed - step_of(display)));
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
    /* A frame that is sure to be late is drawn for when it will be seen. */
    usec usual = step_of(display) > display->period ? pace_usual_drawing(&display->pace) : 0;
    usec earliest = MAX(display->due - (display->in_motion ? display->period / 2 : 0),
                        now + MAX(display->period / 8, MIN(usual, display->draw_time)));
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

/* Drawing takes the loop, so it first lets out another display's frame that it would hold up, as
 * long as that leaves time for its own. */
static void draw_in_turn(struct display *display) {
    const GPtrArray *displays = display->context->displays;
    usec now = clock_monotonic();
    for (guint i = 0; i < displays->len; i++) {
        const struct display *other = displays->pdata[i];
        usec release = release_time(other, other->target);
        if (other->state == DISPLAY_HOLDING &&
            now + display->draw_time > release + (other->period / 2) &&
            MAX(now, release) + display->draw_time < display->due) {
            alarm_set(display->timer, MAX(now, release) + 1);
            return;
        }
    }
    draw(display);
}

static int on_timer(sd_event_source *source, uint64_t now, void *data) {
    struct display *display = data;
    if (display->state == DISPLAY_IDLE) {
        draw_in_turn(display);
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
    pace_init(&display->pace, output->mode.refresh);
    display->period = display->pace.period;
    display->wanted = display->wanted_since = display->unshown_since = USEC_NEVER;
    output->powered = true;
    output->step = display->pace.steps[0];
    g_ptr_array_add(context->displays, display);
    log_info("%s: %dx%d at %.2f Hz", output->name, output->mode.width, output->mode.height,
             output->mode.refresh);
    context->listener->added(context->data, output);
}

void display_remove(struct display *display) {
    display->context->listener->removed(display->context->data, &display->output);
    g_ptr_array_remove(display->context->displays, display);
    display->timer = sd_event_source_disable_unref(display->timer);
    g_clear_pointer(&display->output.name, g_free);
}
