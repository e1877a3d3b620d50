#include "daemon/screens.h"

#include "base/log.h"
#include "daemon/stage_assignment.h"

struct screens {
    struct screens_options options;
    struct backend *backend;
    const struct config_snapshot *snapshot; /* that the stages were set up from */
    GPtrArray *all;
    GHashTable *connector_names; /* by connector_key */
    enum power power;            /* for screens that have yet to appear */
    uint64_t load_failures;
};

size_t screens_count(const struct screens *screens) {
    return screens->all->len;
}

const struct screen *screens_at(const struct screens *screens, size_t index) {
    return screens->all->pdata[index];
}

static struct screen *find(const struct screens *screens, const char *name) {
    for (guint i = 0; i < screens->all->len; i++) {
        struct screen *screen = screens->all->pdata[i];
        if (screen->output && (!name || g_ascii_strcasecmp(name, screen->name) == 0))
            return screen;
    }
    return NULL;
}

const struct screen *screens_find(const struct screens *screens, const char *name) {
    return find(screens, name);
}

const struct zone *screens_find_zone(const struct screens *screens, const char *output,
                                     const char *name) {
    const struct screen *only = output ? find(screens, output) : NULL;
    for (guint i = 0; i < screens->all->len; i++) {
        const struct screen *screen = screens->all->pdata[i];
        if (!screen->output || (output && screen != only))
            continue;
        g_autoptr(GPtrArray) zones = stage_find_zones(screen->stage, name);
        if (zones->len > 0)
            return zones->pdata[0];
    }
    return NULL;
}

GPtrArray *screens_list_stages(const struct screens *screens) {
    GPtrArray *stages = g_ptr_array_new();
    for (guint i = 0; i < screens->all->len; i++) {
        const struct screen *screen = screens->all->pdata[i];
        if (!g_ptr_array_find(stages, screen->stage, NULL))
            g_ptr_array_add(stages, screen->stage);
    }
    return stages;
}

struct moment screens_moment(const struct screens *screens, usec now) {
    return wall_clock_moment(screens->options.clock, now,
                             live_variables_scope(screens->options.variables));
}

bool screens_are_virtual(const struct screens *screens) {
    const char *backend = screens->options.backend->name;
    return g_str_equal(backend, "headless") || g_str_equal(backend, "pipe");
}

const char *screens_waiting_reason(const struct screens *screens) {
    return backend_waiting_reason(screens->backend);
}

uint64_t screens_load_failures(const struct screens *screens) {
    return screens->load_failures;
}

static void announce(const struct screens *screens, const struct screen *screen,
                     const char *state) {
    control_broadcast(screens->options.control, "output",
                      json_pack("{s:o, s:s}", "name", json_text(screen->name), "state", state));
    screens->options.changed(screens->options.data);
}

static void end_play(const struct screens *screens, const struct screen *screen, struct play *play,
                     usec at) {
    if (screens->snapshot->show->proof_of_play && !screens_are_virtual(screens))
        play_log(play, screen->name, at);
    play_clear(play);
}

static void end_plays(const struct screens *screens, struct screen *screen, usec at) {
    end_play(screens, screen, &screen->play, at);
    for (guint i = 0; i < screen->zone_plays->len; i++)
        end_play(screens, screen, &g_array_index(screen->zone_plays, struct play, i), at);
    g_array_set_size(screen->zone_plays, 0);
}

static struct play begin_play(const struct screens *screens, struct screen *screen,
                              struct stage_showing showing, const struct moment *shown) {
    if (showing.name) {
        screen->plays++;
        json_t *event = json_pack("{s:o, s:o}", "output", json_text(screen->name), "slide",
                                  json_text(showing.name));
        if (showing.label)
            json_object_set_new(event, "label", json_text(showing.label));
        control_broadcast(screens->options.control, "slide", request_add_zone(event, showing.zone));
    }
    return play_begin(&showing, shown);
}

static gboolean has_serial(const void *zone, const void *serial) {
    return zone_showing(zone).serial == *(const uint64_t *)serial;
}

static bool note_zone_plays(const struct screens *screens, struct screen *screen,
                            const struct moment *shown) {
    g_autoptr(GPtrArray) unnoted = stage_list_visible_zones(screen->stage);
    guint before = screen->zone_plays->len;
    for (guint i = before; i > 0; i--) {
        struct play *play = &g_array_index(screen->zone_plays, struct play, i - 1);
        guint index = 0;
        if (g_ptr_array_find_with_equal_func(unnoted, &play->serial, has_serial, &index)) {
            g_ptr_array_remove_index(unnoted, index);
        } else {
            end_play(screens, screen, play, shown->now);
            g_array_remove_index(screen->zone_plays, i - 1);
        }
    }
    for (guint i = 0; i < unnoted->len; i++) {
        struct play play = begin_play(screens, screen, zone_showing(unnoted->pdata[i]), shown);
        g_array_append_val(screen->zone_plays, play);
    }
    return screen->zone_plays->len != before;
}

static void note_plays(const struct screens *screens, struct screen *screen,
                       const struct moment *shown) {
    struct stage_showing showing = stage_showing(screen->stage);
    bool is_new = showing.serial != screen->play.serial;
    if (is_new) {
        end_play(screens, screen, &screen->play, shown->now);
        screen->play = begin_play(screens, screen, showing, shown);
    }
    if (note_zone_plays(screens, screen, shown) || is_new)
        screens->options.changed(screens->options.data);
}

static bool wants_power(const struct screens *screens, const char *output, enum power power,
                        const struct moment *moment) {
    if (alerts_current(screens->options.alerts) || alerts_notice(screens->options.alerts))
        return true;
    if (power != POWER_AUTO)
        return power == POWER_ON;
    const struct screen_spec *spec = show_screen(screens->snapshot->show, output);
    /* A box that does not know the time yet must not stay dark on account of it. */
    return (!moment->local.known && when_uses_clock(spec->when)) ||
           when_holds(spec->when, &moment->local, moment->scope);
}

bool screens_want_power(const struct screens *screens, const char *output) {
    enum power power = screens->power;
    for (guint i = 0; output && i < screens->all->len; i++) {
        const struct screen *screen = screens->all->pdata[i];
        if (g_ascii_strcasecmp(output, screen->name) == 0)
            power = screen->power;
    }
    struct moment moment = screens_moment(screens, clock_monotonic());
    return wants_power(screens, output, power, &moment);
}

static void refresh_screen(const struct screens *screens, struct screen *screen,
                           const struct moment *moment) {
    bool power = wants_power(screens, screen->name, screen->power, moment);
    if (power != screen->output->powered) {
        log_info("%s: power %s", screen->name, power ? "on" : "off");
        end_plays(screens, screen, moment->now);
        output_set_power(screen->output, power);
        screen->blank_since = USEC_NEVER;
        announce(screens, screen, power ? "on" : "off");
    }
    /* Loads start now rather than with the next frame. */
    if (power) {
        stage_update(screen->stage, moment);
        output_request_frame(screen->output, 0);
    }
}

/* The screens that show `stage`, or with NULL all of them. */
static void refresh(const struct screens *screens, const struct stage *stage) {
    struct moment moment = screens_moment(screens, clock_monotonic());
    for (guint i = 0; i < screens->all->len; i++) {
        struct screen *screen = screens->all->pdata[i];
        if (screen->output && (!stage || screen->stage == stage))
            refresh_screen(screens, screen, &moment);
    }
}

static void on_stage_changed(void *screens, struct stage *stage) {
    refresh(screens, stage);
}

void screens_report_problem(struct screens *screens, const struct stage_problem *problem) {
    if (problem->zone)
        log_warning("%s: %s (zone %s)", problem->file, problem->message, problem->zone);
    else
        log_warning("%s: %s", problem->file, problem->message);
    json_t *event = json_pack("{s:o, s:o}", "file", json_text(problem->file), "error",
                              json_text(problem->message));
    control_broadcast(screens->options.control, "problem", request_add_zone(event, problem->zone));
    if (problem->kind == ERROR_UPGRADED)
        screens->options.found_upgrade(screens->options.data);
}

static void on_stage_problem(void *data, const struct stage_problem *problem) {
    struct screens *screens = data;
    screens->load_failures++;
    screens_report_problem(screens, problem);
}

static struct stage_assignment assignment_of(const struct screens *screens, struct screen *screen) {
    const struct output *output = screen->output;
    if (output)
        screen->view = screen_view(show_screen(screens->snapshot->show, screen->name),
                                   output->mode.width, output->mode.height, output->panel_rotation);
    struct stage_assignment assignment = {
        .stage = screen->stage,
        .setup = config_snapshot_setup(screens->snapshot, screen->name),
        .is_independent = screen->is_independent,
        .is_connected = output != NULL,
        .is_showing = screen->play.serial != 0 || screen->zone_plays->len > 0,
    };
    assignment.setup.view = screen->view;
    return assignment;
}

static void assign_stages(struct screens *screens) {
    struct stage_options options = {
        .tasks = screens->options.tasks,
        .renderer = screens->options.renderer,
        .prepare_queue = screens->options.prepare_queue,
        .epoch = screens->options.started,
        .shuffle_seed = (uint64_t)screens->options.started_wall,
        .changed = on_stage_changed,
        .problem = on_stage_problem,
        .data = screens,
    };
    struct moment moment = screens_moment(screens, clock_monotonic());
    guint count = screens->all->len;
    g_autofree struct stage_assignment *assignments = g_new(struct stage_assignment, count);
    for (guint i = 0; i < count; i++)
        assignments[i] = assignment_of(screens, screens->all->pdata[i]);
    stages_assign(assignments, count, &options, &moment);
    for (guint i = 0; i < count; i++)
        ((struct screen *)screens->all->pdata[i])->stage = assignments[i].stage;
}

static void take_snapshot(struct screens *screens, const struct config_snapshot *snapshot) {
    bool has_new_show = snapshot->show != screens->snapshot->show;
    screens->snapshot = snapshot;
    if (has_new_show) {
        for (guint i = 0; i < screens->all->len; i++)
            ((struct screen *)screens->all->pdata[i])->is_independent = false;
        backend_reconfigure(screens->backend);
    }
    assign_stages(screens);
}

static void show_alert(const struct screens *screens, const struct screen *screen) {
    const struct alert *alert = alerts_current(screens->options.alerts);
    const struct notice *notice = alerts_notice(screens->options.alerts);
    if (!alert && notice) {
        struct card_text card = {
            .style = CARD_NOTICE, .title = notice->title, .body = notice->body, .qr = notice->qr};
        stage_set_alert(screen->stage, &(struct stage_alert){.card = card});
        return;
    }
    if (!alert) {
        stage_set_alert(screen->stage, NULL);
        return;
    }
    struct stage_alert shown = {
        .card = {.style = CARD_ALERT, .title = alert->text ? alert->text : alert->slide}};
    if (alert->slide)
        shown.slide =
            config_snapshot_find(screens->snapshot, screen->name, alert->slide, &shown.playlist);
    stage_set_alert(screen->stage, &shown);
}

void screens_update(struct screens *screens) {
    const struct config_snapshot *snapshot = config_current(screens->options.config);
    if (snapshot != screens->snapshot)
        take_snapshot(screens, snapshot);
    for (guint i = 0; i < screens->all->len; i++)
        show_alert(screens, screens->all->pdata[i]);
    refresh(screens, NULL);
}

void screens_retry(struct screens *screens) {
    prepare_queue_retry(screens->options.prepare_queue);
    g_autoptr(GPtrArray) stages = screens_list_stages(screens);
    for (guint i = 0; i < stages->len; i++)
        stage_retry(stages->pdata[i]);
    refresh(screens, NULL);
}

void screens_set_power(struct screens *screens, const char *output, enum power power) {
    const struct screen *only = output ? find(screens, output) : NULL;
    if (!only)
        screens->power = power;
    for (guint i = 0; i < screens->all->len; i++) {
        struct screen *screen = screens->all->pdata[i];
        if (!only || screen == only)
            screen->power = power;
    }
    refresh(screens, NULL);
}

void screens_separate(struct screens *screens, const char *output) {
    struct screen *screen = find(screens, output);
    if (!screen || screen->is_independent || screens->all->len == 1)
        return;
    screen->is_independent = true;
    assign_stages(screens);
    screens_update(screens);
}

static struct mode wanted_mode(void *data, const char *name) {
    const struct screens *screens = data;
    struct mode_spec mode = show_screen(screens->snapshot->show, name)->mode;
    return (struct mode){.width = mode.width, .height = mode.height, .refresh = mode.refresh};
}

static char *connector_key(uint32_t card, uint32_t connector) {
    return g_strdup_printf("%u/%u", card, connector);
}

const char *screens_connector_name(const struct screens *screens, uint32_t card,
                                   uint32_t connector) {
    g_autofree char *key = connector_key(card, connector);
    return g_hash_table_lookup(screens->connector_names, key);
}

static void on_connector(void *data, uint32_t card, uint32_t connector, const char *name) {
    struct screens *screens = data;
    if (g_strcmp0(screens_connector_name(screens, card, connector), name) == 0)
        return;
    g_hash_table_insert(screens->connector_names, connector_key(card, connector), g_strdup(name));
    screens->options.changed(screens->options.data);
}

/* A display that comes back under another name, as on a new card, carries on where one left off. */
static struct screen *vacant_screen(struct screens *screens, const char *name) {
    struct screen *vacant = NULL;
    for (guint i = 0; i < screens->all->len; i++) {
        struct screen *screen = screens->all->pdata[i];
        if (!screen->output && (!vacant || g_str_equal(screen->name, name)))
            vacant = screen;
    }
    if (!vacant) {
        vacant = g_new0(struct screen, 1);
        vacant->zone_plays = g_array_new(FALSE, FALSE, sizeof(struct play));
        g_ptr_array_add(screens->all, vacant);
    }
    if (g_strcmp0(vacant->name, name) != 0) {
        g_free(vacant->name);
        vacant->name = g_strdup(name);
        vacant->power = screens->power;
        vacant->is_independent = false;
        vacant->plays = 0;
    }
    return vacant;
}

static void on_added(void *data, struct output *output) {
    struct screens *screens = data;
    struct screen *screen = vacant_screen(screens, output->name);
    screen->output = output;
    screen->blank_since = USEC_NEVER;
    screen->compositor = compositor_create(screens->options.renderer);
    output->data = screen;
    assign_stages(screens);
    announce(screens, screen, "added");
    screens_update(screens);
}

static void on_removed(void *screens, struct output *output) {
    struct screen *screen = output->data;
    end_plays(screens, screen, clock_monotonic());
    g_clear_pointer(&screen->compositor, compositor_destroy);
    screen->output = NULL;
    announce(screens, screen, "removed");
}

static struct rect on_draw(void *screens, struct output *output, const struct frame *frame,
                           usec shown_at) {
    struct screen *screen = output->data;
    struct rect damage = {0};
    struct moment moment = screens_moment(screens, shown_at);
    struct scene scene;
    usec wake = USEC_NEVER;
    stage_update(screen->stage, &moment);
    screen->blank_since = MIN(screen->blank_since, shown_at);
    if (stage_compose(screen->stage, shown_at, &scene, &wake)) {
        screen->blank_since = USEC_NEVER;
        scene.is_coarse = output->step.is_coarse;
        damage = compositor_draw(screen->compositor, &scene, frame);
        note_plays(screens, screen, &moment);
        if (scene_is_moving(&scene))
            wake = shown_at;
    }
    if (wake != USEC_NEVER)
        output_request_frame(output, MAX(wake, shown_at + 1));
    return damage;
}

static void screen_destroy(void *data) {
    struct screen *screen = data;
    g_array_unref(screen->zone_plays);
    g_free(screen->name);
    g_free(screen);
}

struct screens *screens_create(const struct screens_options *options, GError **error) {
    static const struct output_listener listener = {
        .wanted_mode = wanted_mode,
        .found_connector = on_connector,
        .added = on_added,
        .removed = on_removed,
        .draw = on_draw,
    };
    struct screens *screens = g_new(struct screens, 1);
    *screens = (struct screens){
        .options = *options,
        .snapshot = config_current(options->config),
        .all = g_ptr_array_new_with_free_func(screen_destroy),
        .connector_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    screens->backend = backend_create(options->loop, options->backend, &listener, screens, error);
    if (!screens->backend) {
        screens_destroy(screens);
        return NULL;
    }
    return screens;
}

void screens_destroy(struct screens *screens) {
    if (!screens)
        return;
    g_clear_pointer(&screens->backend, backend_destroy);
    g_autoptr(GPtrArray) stages = screens_list_stages(screens);
    for (guint i = 0; i < stages->len; i++)
        stage_destroy(stages->pdata[i]);
    g_ptr_array_unref(screens->all);
    g_hash_table_unref(screens->connector_names);
    g_free(screens);
}
