/* Writes the state off the event loop. Changes that arrive meanwhile share the next write. */
#include "base/log.h"
#include "daemon/parts.h"

struct save {
    struct daemon *daemon;
    struct state state;
    GError *error;
    GPtrArray *replies;
};

static void write_state(void *data) {
    struct save *save = data;
    state_save(&save->state, save->daemon->state_folder, &save->error);
}

static void finish_save(void *data) {
    g_autofree struct save *save = data;
    g_autoptr(GPtrArray) replies = save->replies;
    g_autoptr(GError) error = save->error;
    struct daemon *daemon = save->daemon;
    state_finish(&save->state);

    if (error && !daemon->save_failure)
        log_error("%s; changes will not survive a restart", error->message);
    g_free(daemon->save_failure);
    daemon->save_failure = error ? g_strdup(error->message) : NULL;
    /* The change is on screen either way. */
    for (guint i = 0; i < replies->len; i++)
        reply_succeed(replies->pdata[i], error ? json_pack("{s:b}", "stored", false) : NULL);
    if (errand_done(&daemon->saving))
        saving_request(daemon, NULL);
}

void saving_request(struct daemon *daemon, struct reply *reply) {
    GPtrArray *replies = errand_ask(&daemon->saving, reply);
    if (!replies)
        return;
    struct save *save = g_new0(struct save, 1);
    save->daemon = daemon;
    save->replies = replies;
    state_copy(&save->state, &daemon->state);
    tasks_start(daemon->tasks, write_state, finish_save, save);
}
