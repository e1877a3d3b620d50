#include "fleet/command_part.h"

#include "base/log.h"
#include "base/problem.h"
#include "command/command.h"
#include "fleet/reply.h"
#include "fleet/state_file.h"

#define STATE_FILE "commands.json"
#define REMEMBERED_IDS 200
#define MAX_WATCHES 8
#define LONGEST_LIFETIME (3600 * USEC_PER_SEC)

struct commands {
    struct agent *agent;
    json_t *state;
    GPtrArray *running; /* waiting for the daemon */
    GPtrArray *watches;
};

struct running {
    struct commands *commands;
    usec deadline;
    json_int_t offset; /* how much of a picture has been sent */
    char id[MAX_ID_BYTES + 1];
};

/* It is on disk before the command runs, so a crash can lose a command but not repeat it. */
static bool is_first_time(struct commands *commands, const char *id) {
    json_t *ids = json_object_get(commands->state, "ids");
    for (size_t i = 0; i < json_array_size(ids); i++) {
        if (g_strcmp0(json_string_value(json_array_get(ids, i)), id) == 0)
            return false;
    }
    json_array_append_new(ids, json_string(id));
    while (json_array_size(ids) > REMEMBERED_IDS)
        json_array_remove(ids, 0);
    state_file_save(commands->agent, STATE_FILE, commands->state);
    return true;
}

/* The broker counts the time down, so the box's clock may be wrong. That clock is used only for a
 * sender that cannot set MQTT 5's expiry. */
static usec time_left(const struct message *message, const json_t *order) {
    if (message->time_left != USEC_NEVER)
        return MIN(message->time_left - message->waited, LONGEST_LIFETIME);
    double left = (json_number_value(json_object_get(order, "expires")) * USEC_PER_MSEC) -
                  (double)clock_wall();
    return (usec)CLAMP(left, 0, LONGEST_LIFETIME);
}

static bool on_piece(void *data, const char *base64, size_t size) {
    struct running *running = data;
    struct agent *agent = running->commands->agent;
    if (broker_is_sending(agent_broker(agent)))
        return false;
    json_auto_t *piece =
        json_pack("{s:s%, s:I, s:b}", "png", base64, size, "offset", running->offset, "more", true);
    reply_to_order(agent, running->id, piece);
    running->offset += (json_int_t)size;
    return true;
}

static void on_reply(void *data, json_t *reply, const GError *error) {
    struct running *running = data;
    struct agent *agent = running->commands->agent;
    if (reply && running->offset)
        json_object_set_new(reply, "offset", json_integer(running->offset));
    if (reply)
        reply_to_order(agent, running->id, reply);
    else if (running->offset)
        refuse_order(agent, running->id, "its picture was too large for the line; try --width");
    else
        refuse_order(agent, running->id, error->message);
    agent_status_changed(agent);
    g_ptr_array_remove(running->commands->running, running);
}

static void drop_ended_watches(struct commands *commands) {
    for (guint i = commands->watches->len; i > 0; i--) {
        const struct running *watch = commands->watches->pdata[i - 1];
        if (watch->deadline <= clock_monotonic())
            g_ptr_array_remove_index(commands->watches, i - 1);
    }
}

static bool start(struct commands *commands, json_t *order, usec left, GError **error) {
    json_t *request = json_object_get(order, "request");
    struct command command = {0};
    if (left <= 0)
        return refuse(error, "the command came after it had expired");
    if (!command_from_json(&command, request, error))
        return false;
    bool is_watch = command.verb == VERB_WATCH;
    command_finish(&command);
    if (is_watch && !agent_daemon_is_up(commands->agent))
        return refuse(error, "Swelter is not running");
    struct running *running = g_new(struct running, 1);
    *running = (struct running){.commands = commands, .deadline = clock_monotonic() + left};
    g_strlcpy(running->id, order_id(order), sizeof running->id);
    if (is_watch) {
        if (commands->watches->len == MAX_WATCHES)
            g_ptr_array_remove_index(commands->watches, 0);
        g_ptr_array_add(commands->watches, running);
        reply_to_order(commands->agent, running->id, NULL);
        return true;
    }
    g_ptr_array_add(commands->running, running);
    daemon_link_call_in_pieces(agent_daemon(commands->agent), json_incref(request), left, on_piece,
                               on_reply, running);
    return true;
}

static void on_order(void *data, const struct message *message, json_t *order) {
    struct commands *commands = data;
    g_autoptr(GError) error = NULL;
    if (!order || !is_first_time(commands, order_id(order)) ||
        start(commands, order, time_left(message, order), &error))
        return;
    log_warning("refused the command %s: %s", order_id(order), error->message);
    refuse_order(commands->agent, order_id(order), error->message);
}

static void on_daemon_event(void *data, json_t *event) {
    struct commands *commands = data;
    drop_ended_watches(commands);
    for (guint i = 0; i < commands->watches->len; i++)
        reply_to_order(commands->agent, ((struct running *)commands->watches->pdata[i])->id, event);
}

static void *create(struct agent *agent) {
    struct commands *commands = g_new(struct commands, 1);
    *commands = (struct commands){.agent = agent,
                                  .state = state_file_load(agent, STATE_FILE),
                                  .running = g_ptr_array_new_with_free_func(g_free),
                                  .watches = g_ptr_array_new_with_free_func(g_free)};
    if (!json_is_array(json_object_get(commands->state, "ids")))
        json_object_set_new(commands->state, "ids", json_array());
    agent_listen(agent, "command", on_order, commands);
    return commands;
}

static void destroy(void *data) {
    struct commands *commands = data;
    g_ptr_array_unref(commands->running);
    g_ptr_array_unref(commands->watches);
    json_decref(commands->state);
    g_free(commands);
}

const struct agent_part command_part = {
    .create = create, .destroy = destroy, .daemon_event = on_daemon_event};
