/* Takes up a new catalogue. */
#include "base/log.h"
#include "daemon/parts.h"

static void report(struct daemon *daemon, const struct problem *problem, const char *line) {
    log_write(problem->severity == SEVERITY_ERROR ? LOG_ERR : LOG_WARNING, "%s", line);
    if (problem->severity == SEVERITY_ERROR)
        control_broadcast(
            daemon->control, "problem",
            json_pack("{s:o, s:o}", "file", json_text(problem->file), "error", json_text(line)));
}

static void add_playlist_problems(void *slides, void *playlist, void *problems) {
    problems_extend(problems, ((const struct playlist *)playlist)->problems);
}

/* Remote folders are read every few seconds, so each problem is told once while it lasts. */
static void report_new_problems(struct daemon *daemon) {
    g_autoptr(GPtrArray) problems = problems_create();
    problems_extend(problems, daemon->catalogue->problems);
    reloader_add_problems(daemon->reloader, problems);
    g_hash_table_foreach(daemon->catalogue->playlists, add_playlist_problems, problems);
    g_autoptr(GHashTable) before = daemon->reported;
    daemon->reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < problems->len; i++) {
        g_autofree char *line = problem_format(problems->pdata[i]);
        if (g_hash_table_add(daemon->reported, g_strdup(line)) &&
            !(before && g_hash_table_contains(before, line)))
            report(daemon, problems->pdata[i], line);
    }
}

static bool power_uses_clock(const struct show *show) {
    bool uses = when_uses_clock(show->display.when);
    for (size_t i = 0; i < show->output_count; i++)
        uses = uses || when_uses_clock(show->outputs[i].when);
    return uses;
}

void reload_install(struct daemon *daemon, const struct catalogue *catalogue,
                    const struct catalogue *old) {
    bool new_show = !old || old->show != catalogue->show;
    bool new_failure = catalogue->failure && (!old || g_strcmp0(old->failure, catalogue->failure));
    daemon->catalogue = catalogue;
    report_new_problems(daemon);
    if (catalogue->failure && catalogue->has_show && (new_failure || new_show))
        log_warning("playing the last config that loaded");
    if (!catalogue->failure && (new_show || old->failure))
        log_info("loaded %s", daemon->show_path);
    if (!catalogue->failure && catalogue->show->text)
        store_set_config(daemon->store, daemon->show_path, catalogue->show->text);
    if (new_show) {
        variables_merge(daemon);
        for (guint i = 0; i < daemon->screens->len; i++)
            ((struct screen *)daemon->screens->pdata[i])->independent = false;
        if (daemon->backend)
            backend_reconfigure(daemon->backend);
    }
    calendar_tick_minutes(&daemon->calendar, power_uses_clock(catalogue->show));
    casting_update(daemon);
    service_update_status(daemon);
    if (daemon->backend)
        bindings_configure(daemon);
}

void reload_request(struct daemon *daemon, struct reply *reply) {
    g_autoptr(GPtrArray) stages = casting_stages(daemon, NULL);
    for (guint i = 0; i < stages->len; i++)
        stage_retry(stages->pdata[i]);
    screens_refresh(daemon);
    store_check(daemon->store);
    documents_retry(reloader_documents(daemon->reloader));
    reloader_request(daemon->reloader, reply);
}
