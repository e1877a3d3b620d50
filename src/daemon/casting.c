#include "base/log.h"
#include "daemon/parts.h"

static void on_problem(void *data, const struct stage_problem *problem) {
    struct daemon *daemon = data;
    daemon->load_failures++;
    log_warning("%s: %s", problem->file, problem->message);
    control_broadcast(daemon->control, "problem",
                      json_pack("{s:o, s:o}", "file", json_text(problem->file), "error",
                                json_text(problem->message)));
    if (problem->kind == ERROR_UPGRADED)
        service_restart_if_upgraded(daemon);
}

static struct stage *create_stage(struct daemon *daemon, const struct stage_setup *setup) {
    struct stage_options options = {
        .tasks = daemon->tasks,
        .renderer = daemon->options->renderer,
        .epoch = daemon->started,
        .shuffle_seed = (uint64_t)daemon->started_wall,
        .changed = screens_refresh_stage,
        .problem = on_problem,
        .data = daemon,
    };
    struct moment moment = daemon_moment(daemon, clock_monotonic());
    return stage_create(&options, setup, &moment);
}

static struct stage_setup setup_for(struct screen *screen) {
    const struct catalogue *catalogue = screen->daemon->catalogue;
    const struct output *output = screen->output;
    if (output)
        screen->view = screen_view(show_screen(catalogue->show, screen->name), output->mode.width,
                                   output->mode.height, output->panel_rotation);
    struct stage_setup setup = catalogue_setup(catalogue, screen->name);
    setup.view = screen->view;
    return setup;
}

/* Gives `screen` a stage, given the screens in `cast` that already have theirs. */
static void cast_screen(struct screen *screen, const GPtrArray *cast) {
    struct stage_setup setup = setup_for(screen);
    struct stage *own = screen->stage;
    struct stage *leader = NULL;
    bool own_is_taken = false;
    for (guint i = 0; i < cast->len; i++) {
        const struct screen *other = cast->pdata[i];
        own_is_taken = own_is_taken || other->stage == own;
        if (screen->independent || other->independent)
            continue;
        if (stage_has_setup(other->stage, &setup)) {
            screen->stage = other->stage;
            return;
        }
        if (stage_player(other->stage)->play_order.playlist == setup.playlist)
            leader = other->stage;
    }
    if (own && !own_is_taken) {
        stage_configure(own, &setup);
    } else {
        screen->stage = create_stage(screen->daemon, &setup);
        leader = leader ? leader : own;
    }
    /* A mirror of another size has pictures of its own, but keeps in step. */
    if (leader)
        player_follow(stage_player(screen->stage), stage_player(leader));
}

/* Screens that are showing something come first, so that newcomers join them. */
static int seniority(const struct screen *screen) {
    return (screen->play.serial ? 0 : 4) + (screen->stage ? 0 : 2) + (screen->output ? 0 : 1);
}

static int compare_seniority(const void *a, const void *b) {
    return seniority(*(struct screen *const *)a) - seniority(*(struct screen *const *)b);
}

static GPtrArray *all_stages(const struct daemon *daemon) {
    GPtrArray *stages = g_ptr_array_new();
    for (guint i = 0; i < daemon->screens->len; i++) {
        const struct screen *screen = daemon->screens->pdata[i];
        if (screen->stage && !g_ptr_array_find(stages, screen->stage, NULL))
            g_ptr_array_add(stages, screen->stage);
    }
    return stages;
}

static void recast(struct daemon *daemon) {
    g_autoptr(GPtrArray) before = all_stages(daemon);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(GPtrArray) cast = g_ptr_array_new();
    g_ptr_array_extend(waiting, daemon->screens, NULL, NULL);
    g_ptr_array_sort(waiting, compare_seniority);
    for (guint i = 0; i < waiting->len; i++) {
        cast_screen(waiting->pdata[i], cast);
        g_ptr_array_add(cast, waiting->pdata[i]);
    }
    g_autoptr(GPtrArray) after = all_stages(daemon);
    for (guint i = 0; i < before->len; i++) {
        if (!g_ptr_array_find(after, before->pdata[i], NULL))
            stage_destroy(before->pdata[i]);
    }
}

void casting_update(struct daemon *daemon) {
    recast(daemon);
    alerts_apply(daemon);
    screens_refresh(daemon);
}

GPtrArray *casting_stages(struct daemon *daemon, const char *output) {
    if (!output)
        return all_stages(daemon);
    struct screen *screen = screens_find(daemon, output);
    if (!screen->independent && daemon->screens->len > 1) {
        screen->independent = true;
        casting_update(daemon);
    }
    GPtrArray *stages = g_ptr_array_new();
    if (screen->stage)
        g_ptr_array_add(stages, screen->stage);
    return stages;
}

void casting_finish(struct daemon *daemon) {
    g_autoptr(GPtrArray) stages = all_stages(daemon);
    for (guint i = 0; i < stages->len; i++)
        stage_destroy(stages->pdata[i]);
    g_ptr_array_set_size(daemon->screens, 0);
}
