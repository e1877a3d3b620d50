#include "daemon/status.h"

#include "base/date.h"
#include "build_config.h"
#include "media/worker.h"

/* A folder of rubbish must not make a reply of megabytes. */
#define MAX_PROBLEMS 200

/* Takes over `item`. */
static void add_once(json_t *list, json_t *item) {
    bool known = false;
    for (size_t i = 0; i < json_array_size(list) && !known; i++)
        known = json_equal(json_array_get(list, i), item);
    if (!known)
        json_array_append(list, item);
    json_decref(item);
}

static void add_problem(json_t *problems, const char *file, const char *message, const char *zone) {
    if (json_array_size(problems) == MAX_PROBLEMS)
        return;
    json_t *problem = json_pack("{s:o, s:o}", "file", json_text(file), "error", json_text(message));
    add_once(problems, request_add_zone(problem, zone));
}

static void add_errors(json_t *problems, const GPtrArray *found, const char *zone) {
    for (guint i = 0; i < found->len; i++) {
        const struct problem *problem = found->pdata[i];
        g_autofree char *line = problem_format(problem);
        if (problem->severity == SEVERITY_ERROR)
            add_problem(problems, problem->file, line, zone);
    }
}

static void add_playlist_errors(void *value, void *problems) {
    const struct playlist *playlist = value;
    add_errors(problems, playlist->problems, playlist_zone_name(playlist));
}

static void add_device_problems(json_t *problems, const struct status_sources *sources) {
    g_autoptr(GPtrArray) found = problems_create();
    store_add_problems(sources->store, found);
    config_add_storage_problems(sources->config, found);
    televisions_add_problems(sources->televisions, found);
    for (guint i = 0; i < found->len; i++) {
        const struct problem *problem = found->pdata[i];
        if (problem->severity == SEVERITY_ERROR)
            add_problem(problems, problem->file, problem->message, NULL);
    }
}

static void add_found(json_t *problems, const GArray *found) {
    for (guint i = 0; i < found->len; i++) {
        const struct stage_problem *problem = &g_array_index(found, struct stage_problem, i);
        add_problem(problems, problem->file, problem->message, problem->zone);
    }
}

static void add_stage_problems(void *stage, void *problems) {
    g_autoptr(GArray) found = stage_list_problems(stage);
    add_found(problems, found);
}

static void add_prepare_problems(json_t *problems, const struct prepare_queue *queue) {
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct stage_problem));
    prepare_queue_list_problems(queue, found);
    add_found(problems, found);
}

static json_t *describe_progress(struct prepare_progress progress) {
    return json_pack("{s:I, s:I, s:I, s:o}", "total", (json_int_t)progress.total, "ready",
                     (json_int_t)progress.ready, "failed", (json_int_t)progress.failed, "working",
                     json_text(progress.file));
}

static json_t *describe_copies(const struct prepare_queue *queue) {
    struct prepare_progress progress = clip_copies_progress(prepare_queue_copies(queue));
    json_t *copies = describe_progress(progress);
    json_object_set_new(copies, "percent",
                        progress.file ? json_integer(MIN(99, (int)(100 * progress.share)))
                                      : json_null());
    return copies;
}

json_t *status_problems(const struct status_sources *sources) {
    json_t *problems = json_array();
    add_errors(problems, config_current(sources->config)->problems, NULL);
    add_device_problems(problems, sources);
    add_prepare_problems(problems, sources->prepare_queue);
    g_ptr_array_foreach(config_current(sources->config)->files->playlists, add_playlist_errors,
                        problems);
    g_autoptr(GPtrArray) stages = screens_list_stages(sources->screens);
    g_ptr_array_foreach(stages, add_stage_problems, problems);
    return problems;
}

static json_t *describe_warnings(const struct status_sources *sources) {
    json_t *notes = json_array();
    g_autofree char *missing = date_locale_problem();
    if (missing)
        json_array_append_new(notes, json_text(missing));
    g_autoptr(GPtrArray) found = problems_create();
    store_add_problems(sources->store, found);
    config_snapshot_add_playlist_problems(config_current(sources->config), found);
    for (guint i = 0; i < found->len && json_array_size(notes) < MAX_PROBLEMS; i++) {
        const struct problem *problem = found->pdata[i];
        g_autofree char *line = g_strdup_printf("%s: %s", problem->file, problem->message);
        if (problem->severity == SEVERITY_WARNING)
            add_once(notes, json_text(line));
    }
    return notes;
}

static json_t *describe_notes(const struct output *output) {
    json_t *notes = json_array();
    const struct mode *larger = &output->larger_mode;
    g_autofree char *step = output_describe_step(output);
    if (step)
        json_array_append_new(notes, json_text(step));
    if (larger->width > 0)
        json_array_append_new(
            notes, json_sprintf("the panel also offers %dx%d@%.4g; set display.mode to use it",
                                larger->width, larger->height, larger->refresh));
    return notes;
}

/* It goes on being that under an alert. */
static json_t *slide_of(const struct zone *zone) {
    return json_text(zone && zone_is_running(zone) ? zone_showing(zone).name : NULL);
}

static bool is_paused(const struct zone *zone) {
    return zone && zone_is_paused(zone);
}

/* Of several zones with one name, only the one that a command would reach. */
static json_t *describe_zones(const struct screen *screen) {
    json_t *described = json_array();
    if (!screen)
        return described;
    g_autoptr(GPtrArray) zones = stage_list_zones(screen->stage);
    g_autoptr(GPtrArray) visible = stage_list_visible_zones(screen->stage);
    for (guint i = 0; i < zones->len; i++) {
        const struct zone *zone = zones->pdata[i];
        g_autoptr(GPtrArray) named = stage_find_zones(screen->stage, zone_spec(zone)->name);
        if (named->pdata[0] != zone)
            continue;
        struct rect rect = zone_rect(zone);
        json_array_append_new(described,
                              json_pack("{s:o, s:o, s:b, s:b, s:i, s:i, s:i, s:i}", "name",
                                        json_text(zone_spec(zone)->name), "slide", slide_of(zone),
                                        "paused", is_paused(zone), "visible",
                                        g_ptr_array_find(visible, zone, NULL), "x", rect.x, "y",
                                        rect.y, "width", rect.width, "height", rect.height));
    }
    return described;
}

static json_t *describe_output(const struct screen *screen) {
    const struct output *output = screen->output;
    const struct zone *main = stage_main_zone(screen->stage);
    return json_pack("{s:o, s:i, s:i, s:f, s:i, s:b, s:o, s:b, s:I, s:I, s:f, s:s, s:o, s:o}",
                     "name", json_text(screen->name), "width", output->mode.width, "height",
                     output->mode.height, "refresh", output->mode.refresh, "rotate",
                     screen->view.rotation, "power", output->powered, "slide", slide_of(main),
                     "paused", is_paused(main), "frames", (json_int_t)output->stats.frames,
                     "dropped", (json_int_t)output->stats.dropped, "fps", output_frame_rate(output),
                     "detail", output->step.is_coarse ? "reduced" : "full", "notes",
                     describe_notes(output), "zones", describe_zones(screen));
}

static void add_variable(void *name, void *value, void *object) {
    json_object_set_new(object, name, json_text(value));
}

static json_t *describe_variables(GHashTable *variables) {
    json_t *object = json_object();
    g_hash_table_foreach(variables, add_variable, object);
    return object;
}

static json_t *describe_confinement(void) {
    struct confinement confinement = worker_confinement();
    return json_pack("{s:b, s:b}", "landlock", confinement.landlock, "seccomp",
                     confinement.seccomp);
}

void status_report(const struct status_sources *sources, const struct request *request) {
    json_t *outputs = json_array();
    for (size_t i = 0; i < screens_count(sources->screens); i++) {
        const struct screen *screen = screens_at(sources->screens, i);
        if (screen->output)
            json_array_append_new(outputs, describe_output(screen));
    }
    const struct command *command = request->command;
    const struct screen *screen = screens_find(sources->screens, command->output);
    const struct zone *zone = screens_find_zone(sources->screens, command->output, command->zone);
    json_t *status =
        json_pack("{s:i, s:s, s:o, s:b, s:b, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "protocol",
                  PROTOCOL_VERSION, "version", SWELTER_VERSION, "slide", slide_of(zone), "paused",
                  is_paused(zone), "sync", config_current(sources->config)->show->sync, "alert",
                  alerts_describe(sources->alerts), "variables",
                  describe_variables(scope_variables(live_variables_scope(sources->variables))),
                  "overridden", describe_variables(live_variables_hidden(sources->variables)),
                  "confinement", describe_confinement(), "problems", status_problems(sources),
                  "waiting", json_text(screens_waiting_reason(sources->screens)), "outputs",
                  outputs, "zones", describe_zones(screen));
    json_object_set_new(status, "notes", describe_warnings(sources));
    json_object_set_new(status, "maps",
                        describe_progress(prepare_queue_progress(sources->prepare_queue)));
    json_object_set_new(status, "copies", describe_copies(sources->prepare_queue));
    json_object_set_new(status, "show", json_text(config_current(sources->config)->show->path));
    json_object_set_new(status, "cache", json_text(sources_cache(config_sources(sources->config))));
    json_object_set_new(status, "ends", live_variables_describe_ends(sources->variables));
    json_object_set_new(status, "sources", sources_describe(config_sources(sources->config)));
    json_object_set_new(status, "televisions", televisions_describe(sources->televisions));
    reply_succeed(request->reply, request_add_zone(status, command->zone));
}
