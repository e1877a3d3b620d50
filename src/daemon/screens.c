#include "base/log.h"
#include "daemon/parts.h"

void screen_destroy(void *data) {
    struct screen *screen = data;
    g_free(screen->name);
    g_free(screen);
}

struct screen *screens_find(const struct daemon *daemon, const char *name) {
    for (guint i = 0; i < daemon->screens->len; i++) {
        struct screen *screen = daemon->screens->pdata[i];
        if (screen->output && (!name || g_ascii_strcasecmp(name, screen->name) == 0))
            return screen;
    }
    return NULL;
}

static void announce(const struct screen *screen, const char *state) {
    control_broadcast(screen->daemon->control, "output",
                      json_pack("{s:o, s:s}", "name", json_text(screen->name), "state", state));
    service_update_status(screen->daemon);
}

static bool wants_power(const struct screen *screen, const struct moment *moment) {
    const struct daemon *daemon = screen->daemon;
    if (store_alert(daemon->store)->active)
        return true;
    if (screen->power != POWER_AUTO)
        return screen->power == POWER_ON;
    const struct screen_spec *spec = show_screen(daemon->catalogue->show, screen->name);
    /* A box that does not know the time yet must not stay dark on account of it. */
    return (!moment->local.known && when_uses_clock(spec->when)) ||
           when_holds(spec->when, &moment->local, moment->variables);
}

static void refresh(struct screen *screen, const struct moment *moment) {
    if (!screen->output)
        return;
    bool power = wants_power(screen, moment);
    if (power != screen->output->powered) {
        log_info("%s: power %s", screen->name, power ? "on" : "off");
        play_end(screen, moment->now);
        output_set_power(screen->output, power);
        screen->blank_since = USEC_NEVER;
        announce(screen, power ? "on" : "off");
    }
    /* Loads start now rather than with the next frame. */
    if (screen->stage && power) {
        stage_update(screen->stage, moment);
        output_request_frame(screen->output, 0);
    }
}

void screens_refresh_stage(void *data, struct stage *stage) {
    struct daemon *daemon = data;
    struct moment moment = daemon_moment(daemon, clock_monotonic());
    for (guint i = 0; i < daemon->screens->len; i++) {
        struct screen *screen = daemon->screens->pdata[i];
        if (!stage || screen->stage == stage)
            refresh(screen, &moment);
    }
}

void screens_refresh(struct daemon *daemon) {
    screens_refresh_stage(daemon, NULL);
}

static struct mode wanted_mode(void *data, const char *name) {
    const struct daemon *daemon = data;
    struct mode_spec mode = show_screen(daemon->catalogue->show, name)->mode;
    return (struct mode){mode.width, mode.height, mode.refresh};
}

/* A display that comes back under another name, as on a new card, carries on where one left off. */
static struct screen *vacant_screen(struct daemon *daemon, const char *name) {
    struct screen *vacant = NULL;
    for (guint i = 0; i < daemon->screens->len; i++) {
        struct screen *screen = daemon->screens->pdata[i];
        if (!screen->output && (!vacant || g_str_equal(screen->name, name)))
            vacant = screen;
    }
    if (!vacant) {
        vacant = g_new0(struct screen, 1);
        vacant->daemon = daemon;
        g_ptr_array_add(daemon->screens, vacant);
    }
    if (g_strcmp0(vacant->name, name) != 0) {
        g_free(vacant->name);
        vacant->name = g_strdup(name);
        vacant->power = daemon->power;
        vacant->independent = false;
        vacant->plays = 0;
    }
    return vacant;
}

static void on_added(void *data, struct output *output) {
    struct daemon *daemon = data;
    struct screen *screen = vacant_screen(daemon, output->name);
    screen->output = output;
    screen->blank_since = USEC_NEVER;
    screen->compositor = compositor_create(daemon->options->renderer);
    output->data = screen;
    announce(screen, "added");
    casting_update(daemon);
}

static void on_removed(void *data, struct output *output) {
    struct screen *screen = output->data;
    play_end(screen, clock_monotonic());
    g_clear_pointer(&screen->compositor, compositor_destroy);
    screen->output = NULL;
    announce(screen, "removed");
}

static struct rect on_draw(void *data, struct output *output, const struct frame *frame,
                           usec shown_at) {
    struct screen *screen = output->data;
    struct rect damage = {0};
    if (!screen->stage)
        return damage;
    struct moment moment = daemon_moment(data, shown_at);
    struct scene scene;
    usec wake = USEC_NEVER;
    stage_update(screen->stage, &moment);
    screen->blank_since = MIN(screen->blank_since, shown_at);
    if (stage_compose(screen->stage, shown_at, &scene, &wake)) {
        screen->blank_since = USEC_NEVER;
        damage = compositor_draw(screen->compositor, &scene, frame);
        play_note(screen, shown_at);
        if (scene_is_moving(&scene))
            wake = shown_at;
    }
    if (wake != USEC_NEVER)
        output_request_frame(output, MAX(wake, shown_at + 1));
    return damage;
}

const struct output_listener screens_listener = {wanted_mode, on_added, on_removed, on_draw};
