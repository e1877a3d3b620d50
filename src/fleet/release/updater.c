#include "fleet/release/updater.h"

#include "base/failure.h"
#include "base/log.h"
#include "base/process.h"
#include "command/json_text.h"
#include "fleet/program.h"
#include "fleet/release/handover.h"
#include "fleet/release/installed.h"
#include "fleet/release/update.h"

#include <glib-unix.h>
#include <string.h>

#define LONGEST_PAUSE (300 * USEC_PER_SEC)
/* In case a refusal was misjudged. */
#define REFUSAL_PAUSE (USEC_PER_SEC * 6 * 3600)
/* A timer does not follow a step of the wall clock. */
#define CLOCK_INTERVAL (15 * USEC_PER_SEC)

struct updater {
    struct agent *agent;
    char *folder;
    json_t *messages; /* by topic */
    bool has_news;    /* among them, since the last round began */

    /* As last reported. */
    json_t *release, *update;
    json_t *error;      /* it stays while the next try runs */
    bool is_harmless;   /* it only answers an order, and is no problem of the box */
    bool has_old_slide; /* the daemon has been held since the release changed */

    /* The round under way. */
    GPid child;
    int output;
    guint output_watch, child_watch;
    GString *line;
    bool has_ended, starts_again;

    guint timer;
    usec retry_at;
    unsigned failures; /* passing ones, in a row */
    usec swap_at;      /* on the wall clock */
};

static void start_round(struct updater *updater);
static void set_timer(struct updater *updater);

static void replace(json_t **field, json_t *value) {
    json_decref(*field);
    *field = value;
}

static gboolean on_timer(void *data) {
    struct updater *updater = data;
    updater->timer = 0;
    if (clock_monotonic() >= updater->retry_at || clock_wall() >= updater->swap_at)
        start_round(updater);
    else
        set_timer(updater);
    return G_SOURCE_REMOVE;
}

static void set_timer(struct updater *updater) {
    g_clear_handle_id(&updater->timer, g_source_remove);
    usec pause =
        updater->retry_at == USEC_NEVER ? USEC_NEVER : updater->retry_at - clock_monotonic();
    if (updater->swap_at != USEC_NEVER)
        pause = MIN(pause, MIN(updater->swap_at - clock_wall(), CLOCK_INTERVAL));
    if (pause != USEC_NEVER)
        updater->timer =
            g_timeout_add((guint)(MAX(pause, 0) / USEC_PER_MSEC) + 1, on_timer, updater);
}

/* Takes over `error`, which is NULL for a round that went well. */
static void note_result(struct updater *updater, json_t *error, bool is_passing) {
    if (error && !json_equal(error, updater->error))
        log_error("%s", json_string_value(error));
    replace(&updater->error, error);
    usec pause = is_passing ? failure_random_pause(updater->failures, LONGEST_PAUSE)
                            : failure_random_pause(G_MAXUINT, REFUSAL_PAUSE);
    updater->failures = is_passing ? updater->failures + 1 : 0;
    updater->retry_at = error ? clock_monotonic() + pause : USEC_NEVER;
    updater->has_ended = true;
    updater->is_harmless = false;
}

static void take_report(struct updater *updater, const char *line) {
    json_auto_t *report = json_loads(line, 0, NULL);
    json_t *update = json_object_get(report, "update");
    const char *state = message_text(update, "state");
    if (!state || updater->starts_again)
        return;
    /* A download that moves on deserves quick retries again. */
    if (json_object_get(updater->update, "bytes") &&
        json_integer_value(json_object_get(update, "bytes")) >
            json_integer_value(json_object_get(updater->update, "bytes")))
        updater->failures = MIN(updater->failures, 1);
    json_t *release = json_object_get(report, "release");
    updater->has_old_slide |= json_is_string(release) && !json_equal(release, updater->release);
    replace(&updater->release, json_incref(release));
    replace(&updater->update, json_incref(update));
    json_int_t swap_at = json_integer_value(json_object_get(update, "next_at"));
    updater->swap_at = swap_at > 0 ? swap_at * USEC_PER_SEC : USEC_NEVER;
    if (!g_str_equal(state, UPDATE_FETCHING) && !g_str_equal(state, UPDATE_CHECKING)) {
        note_result(updater, json_incref(json_object_get(update, "error")),
                    json_is_true(json_object_get(update, "passing")));
        updater->is_harmless = json_is_true(json_object_get(update, "harmless"));
    }
    json_object_del(update, "passing");
    json_object_del(update, "harmless");
    set_timer(updater);
    agent_status_changed(updater->agent);
}

/* Returns false at the end. */
static bool read_reports(struct updater *updater) {
    char buffer[4096];
    ssize_t size = 0;
    while ((size = read(updater->output, buffer, sizeof buffer)) > 0) {
        g_string_append_len(updater->line, buffer, size);
        for (char *end = NULL; (end = strchr(updater->line->str, '\n'));) {
            *end = '\0';
            take_report(updater, updater->line->str);
            g_string_erase(updater->line, 0, end + 1 - updater->line->str);
        }
    }
    return size < 0;
}

static gboolean on_output(int output, GIOCondition condition, void *data) {
    struct updater *updater = data;
    if (!read_reports(updater))
        updater->output_watch = 0;
    return updater->output_watch != 0;
}

static void close_round(struct updater *updater) {
    g_clear_handle_id(&updater->output_watch, g_source_remove);
    g_clear_handle_id(&updater->child_watch, g_source_remove);
    close(updater->output);
    g_string_truncate(updater->line, 0);
    updater->child = 0;
}

static void note_breakdown(struct updater *updater, const GError *error) {
    g_autofree char *text = g_strconcat("the update broke off", error ? ": " : NULL,
                                        error ? error->message : NULL, NULL);
    note_result(updater, json_text(text), true);
    json_object_set_new(updater->update, "state", json_string(UPDATE_RETRYING));
    set_timer(updater);
    agent_status_changed(updater->agent);
}

static void on_child_ended(GPid child, int status, void *data) {
    struct updater *updater = data;
    updater->child_watch = 0;
    read_reports(updater);
    close_round(updater);
    g_autoptr(GError) error = NULL;
    if (updater->starts_again)
        start_round(updater);
    else if (!g_spawn_check_wait_status(status, &error) || !updater->has_ended)
        note_breakdown(updater, error);
}

static GBytes *make_request(const struct updater *updater) {
    const struct agent_options *options = agent_options(updater->agent);
    const struct fleet_config *config = options->config;
    json_t *targets = json_pack("[s, s]", "@all", config->name), *messages = json_array();
    for (const char **group = config->groups; *group; group++)
        json_array_append_new(targets, json_sprintf("@%s", *group));
    const char *topic = NULL;
    json_t *message = NULL;
    json_object_foreach(updater->messages, topic, message) json_array_append(messages, message);
    json_auto_t *request = json_pack("{s:s*, s:o, s:o}", "store", config->store, "targets", targets,
                                     "messages", messages);
    char *text = json_dumps(request, JSON_COMPACT);
    return g_bytes_new_take(text, text ? strlen(text) : 0);
}

static bool spawn(struct updater *updater, GError **error) {
    g_autoptr(GBytes) request = make_request(updater);
    int input = program_input(request, error);
    if (input < 0)
        return false;
    /* This very program, even if an upgrade has replaced its file. */
    const char *arguments[] = {"/proc/self/exe",
                               "swelter-fleet",
                               UPDATE_COMMAND,
                               updater->folder,
                               agent_options(updater->agent)->socket,
                               NULL};
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, arguments, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_CLOEXEC_PIPES,
        process_prepare_child, GINT_TO_POINTER(getpid()), input, -1, -1, NULL, NULL, 0,
        &updater->child, NULL, &updater->output, NULL, error);
    close(input);
    return started;
}

static void start_round(struct updater *updater) {
    updater->retry_at = updater->swap_at = USEC_NEVER;
    set_timer(updater);
    updater->starts_again = updater->child != 0;
    if (updater->child) {
        kill(updater->child, SIGKILL);
        return;
    }
    if (updater->has_news) {
        replace(&updater->error, NULL);
        updater->failures = 0;
    }
    updater->has_news = updater->has_ended = false;
    g_autoptr(GError) error = NULL;
    if (!spawn(updater, &error)) {
        updater->child = 0;
        note_breakdown(updater, error);
        return;
    }
    g_unix_set_fd_nonblocking(updater->output, TRUE, NULL);
    updater->output_watch = g_unix_fd_add(updater->output, G_IO_IN | G_IO_HUP, on_output, updater);
    updater->child_watch = g_child_watch_add(updater->child, on_child_ended, updater);
}

static void on_order(void *data, const struct message *message, json_t *body) {
    struct updater *updater = data;
    g_autoptr(GArray) orders = orders_create();
    g_autoptr(GError) error = NULL;
    if (body && !orders_read(orders, body, &error))
        log_warning("ignored a message on %s: %s", message->topic, error->message);
    json_auto_t *plain = orders_dump(orders, ORDER_MAX_COUNT);
    if (orders->len == 0 || json_equal(plain, json_object_get(updater->messages, message->topic)))
        return;
    json_object_set(updater->messages, message->topic, plain);
    updater->has_news = true;
    /* What a rollback takes back may be on a topic that has not come yet. */
    if (agent_is_synced(updater->agent))
        start_round(updater);
}

static bool awaits_retry(const struct updater *updater) {
    return !updater->child && updater->failures > 0;
}

static void on_synced(void *data) {
    struct updater *updater = data;
    if (updater->has_news || awaits_retry(updater))
        start_round(updater);
}

static void on_daemon_changed(void *data) {
    struct updater *updater = data;
    if (agent_daemon_is_up(updater->agent) && awaits_retry(updater))
        start_round(updater);
}

static void describe(void *data, json_t *status, json_t *problems) {
    struct updater *updater = data;
    json_object_set(status, "release", updater->release);
    updater->has_old_slide &= handover_is_held(agent_daemon_status(updater->agent));
    if (updater->has_old_slide)
        json_object_set_new(status, "slide", json_null());
    json_t *update = json_copy(updater->update);
    json_object_set(update, "error", updater->error);
    json_object_set_new(status, "update", update);
    if (!updater->is_harmless)
        json_array_append(problems, updater->error);
}

static void *create(struct agent *agent) {
    const struct agent_options *options = agent_options(agent);
    struct updater *updater = g_new(struct updater, 1);
    *updater = (struct updater){.agent = agent,
                                .folder = g_build_filename(options->state, INSTALLED_FOLDER, NULL),
                                .messages = json_object(),
                                .line = g_string_new(NULL),
                                .retry_at = USEC_NEVER,
                                .swap_at = USEC_NEVER};
    agent_listen(agent, ORDER_TOPIC, on_order, updater);
    g_autoptr(GError) error = NULL;
    if (options->config->store && !installed_start(updater->folder, &error))
        log_error("%s", error->message);
    struct installed installed;
    if (installed_read(&installed, updater->folder, NULL) && installed.count > 0)
        updater->release = json_stringn(installed.ids[0], SHORT_ID_LENGTH);
    g_autofree char *orders = g_build_filename(updater->folder, INSTALLED_ORDERS, NULL);
    if (g_file_test(orders, G_FILE_TEST_EXISTS))
        start_round(updater);
    return updater;
}

static void destroy(void *data) {
    struct updater *updater = data;
    if (updater->child) {
        kill(updater->child, SIGKILL);
        close_round(updater);
    }
    g_clear_handle_id(&updater->timer, g_source_remove);
    g_string_free(updater->line, TRUE);
    json_decref(updater->messages);
    json_decref(updater->release);
    json_decref(updater->update);
    json_decref(updater->error);
    g_free(updater->folder);
    g_free(updater);
}

const struct agent_part updater_part = {.create = create,
                                        .destroy = destroy,
                                        .synced = on_synced,
                                        .daemon_changed = on_daemon_changed,
                                        .describe = describe};
