/* Reads the config and lists its files off the event loop, then swaps the result in whole. */
#include "base/log.h"
#include "daemon/parts.h"

#include <malloc.h>

struct reload {
    struct daemon *daemon;
    struct catalogue_source source;
    struct catalogue *catalogue;
    struct watch_list *watched;
    GPtrArray *replies;
};

static void log_problems(struct daemon *daemon, const GPtrArray *problems) {
    for (guint i = 0; i < problems->len; i++) {
        const struct problem *problem = problems->pdata[i];
        g_autofree char *line = problem_format(problem);
        log_write(problem->severity == SEVERITY_ERROR ? LOG_ERR : LOG_WARNING, "%s", line);
        if (problem->severity == SEVERITY_ERROR)
            control_broadcast(daemon->control, "problem",
                              json_pack("{s:o, s:o}", "file", json_text(problem->file), "error",
                                        json_text(line)));
    }
}

static void remember_config(struct daemon *daemon, const struct show *show) {
    struct state *state = &daemon->state;
    if (!show->text || (g_strcmp0(state->config_text, show->text) == 0 &&
                        g_strcmp0(state->config_path, daemon->show_path) == 0))
        return;
    g_free(state->config_path);
    g_free(state->config_text);
    state->config_path = g_strdup(daemon->show_path);
    state->config_text = g_strdup(show->text);
    saving_request(daemon, NULL);
}

static bool power_uses_clock(const struct show *show) {
    bool uses = when_uses_clock(show->display.when);
    for (size_t i = 0; i < show->output_count; i++)
        uses = uses || when_uses_clock(show->outputs[i].when);
    return uses;
}

static void install(struct daemon *daemon, struct catalogue *catalogue) {
    struct catalogue *old = daemon->catalogue;
    bool new_show = !old || old->show != catalogue->show;
    bool new_failure = catalogue->failure && (!old || g_strcmp0(old->failure, catalogue->failure));
    daemon->catalogue = catalogue;
    if (new_failure || (new_show && !catalogue->failure))
        log_problems(daemon, catalogue->problems);
    if (new_failure && catalogue->has_show)
        log_warning("playing the last config that loaded");
    if (new_show && !catalogue->failure)
        log_info("loaded %s", daemon->show_path);
    if (!catalogue->failure)
        remember_config(daemon, catalogue->show);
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
    catalogue_destroy(old);
}

static void read_disk(void *data) {
    struct reload *reload = data;
    reload->catalogue = catalogue_read_config(&reload->source);
    catalogue_list_files(reload->catalogue, reload->source.previous);
    reload->watched = watcher_prepare(reload->daemon->watcher, reload->catalogue->files,
                                      reload->catalogue->folders);
}

static void log_playlist(void *slides, void *value, void *daemon) {
    const struct playlist *playlist = value;
    log_problems(daemon, playlist->problems);
}

static void answer(void *reply, void *failure) {
    if (failure)
        reply_fail(reply, "%s", (const char *)failure);
    else
        reply_succeed(reply, NULL);
}

static void finish_reload(void *data) {
    g_autofree struct reload *reload = data;
    g_autoptr(GPtrArray) replies = reload->replies;
    struct daemon *daemon = reload->daemon;
    struct catalogue *catalogue = reload->catalogue;
    bool again = errand_done(&daemon->reloading);
    bool watches_more = watcher_install(daemon->watcher, reload->watched);
    if (daemon->stopping) {
        catalogue_destroy(catalogue);
        g_ptr_array_foreach(replies, answer, (void *)"the daemon is stopping");
    } else {
        install(daemon, catalogue);
        bindings_configure(daemon);
        g_hash_table_foreach(catalogue->playlists, log_playlist, daemon);
        g_ptr_array_foreach(replies, answer, catalogue->failure);
        again = again || watches_more;
        /* A large folder's old listing would otherwise stay resident. */
        malloc_trim(0);
    }
    if (again)
        reload_request(daemon, NULL);
}

void reload_request(struct daemon *daemon, struct reply *reply) {
    GPtrArray *replies = errand_ask(&daemon->reloading, reply);
    if (!replies)
        return;
    struct reload *reload = g_new(struct reload, 1);
    *reload = (struct reload){.daemon = daemon,
                              .source = {.path = daemon->show_path, .previous = daemon->catalogue},
                              .replies = replies};
    tasks_start(daemon->tasks, read_disk, finish_reload, reload);
}

/* The outputs need the config's modes at once, but nothing waits for a slow folder. */
void reload_init(struct daemon *daemon) {
    const struct state *state = &daemon->state;
    bool same_path = g_strcmp0(state->config_path, daemon->show_path) == 0;
    struct catalogue_source source = {daemon->show_path, same_path ? state->config_text : NULL,
                                      NULL};
    install(daemon, catalogue_read_config(&source));
    reload_request(daemon, NULL);
}
