#include "fleet/agent.h"

#include "base/log.h"
#include "base/problem.h"
#include "fleet/box_status.h"
#include "fleet/topics.h"

#define CALL_PATIENCE (30 * USEC_PER_SEC)
#define STATUS_PATIENCE (10 * USEC_PER_SEC)
/* The least time between two statuses. */
#define STATUS_GAP USEC_PER_SEC
/* New slides alone make one status in this time, after a burst of a few. */
#define SLIDE_GAP (10 * USEC_PER_SEC)
#define SLIDE_BURST 5
/* The daemon has no event for a problem that ends, or for a pause. */
#define POLL_GAP (10 * USEC_PER_SEC)
#define HEARTBEAT (300 * USEC_PER_SEC)
/* A broker that crashes sends no wills, so "online" also runs out by itself. */
#define PRESENCE_LIFETIME ((2 * HEARTBEAT) + (60 * USEC_PER_SEC))

struct part {
    const struct agent_part *calls;
    void *state;
};

struct listener {
    order_handler *handler;
    void *data;
};

struct agent {
    struct agent_options options;
    struct broker *broker;
    char *refusal; /* of a subscription, on this connection */
    struct daemon_link *daemon;
    GArray *parts;
    GPtrArray *listeners;
    bool is_synced;

    json_t *daemon_status;
    json_t *sent; /* the last status, without its readings */
    guint timer;
    bool is_asking;
    usec due_at, asked_at, heartbeat_at;
    usec slides_paid_until; /* each status for a slide moves it on by SLIDE_GAP */
};

#define TELL_PARTS(agent, call, ...)                                                               \
    for (guint i = 0; i < (agent)->parts->len; i++) {                                              \
        const struct part *part = &g_array_index((agent)->parts, struct part, i);                  \
        if (part->calls->call)                                                                     \
            part->calls->call(__VA_ARGS__);                                                        \
    }

static char *presence_text(bool is_online) {
    return g_strdup_printf("{\"format\":%d,\"online\":%s}", FLEET_FORMAT,
                           is_online ? "true" : "false");
}

static void send_presence(struct agent *agent) {
    g_autofree char *topic = topic_from(agent->options.config->name, "presence");
    g_autofree char *text = presence_text(true);
    broker_publish(agent->broker,
                   &(struct publication){.topic = topic,
                                         .payload = text,
                                         .size = strlen(text),
                                         .retain = true,
                                         .confirm = true,
                                         .lifetime = PRESENCE_LIFETIME},
                   NULL);
    agent->heartbeat_at = clock_monotonic() + HEARTBEAT;
}

static void send_status(struct agent *agent, const char *failure) {
    json_auto_t *status = box_status_create(agent->options.config, agent->daemon_status, failure);
    /* The parts' problems come first, since only so many are sent. */
    json_t *problems = json_array();
    if (agent->refusal)
        json_array_append_new(problems, json_string(agent->refusal));
    TELL_PARTS(agent, describe, part->state, status, problems)
    json_array_extend(problems, json_object_get(status, "problems"));
    json_object_set_new(status, "problems", problems);
    box_status_limit_problems(status);
    bool is_heartbeat = clock_monotonic() >= agent->heartbeat_at;
    if (!agent->is_synced || (!is_heartbeat && json_equal(status, agent->sent)))
        return;
    json_decref(agent->sent);
    agent->sent = json_deep_copy(status);
    box_status_add_readings(status, agent->options.state);
    agent_publish(agent, "status", json_incref(status), true, NULL);
    if (is_heartbeat)
        send_presence(agent);
    TELL_PARTS(agent, status_sent, part->state, status)
}

static gboolean ask_status(void *data);

static void refresh_by(struct agent *agent, usec time) {
    if (agent->timer && time >= agent->due_at)
        return;
    agent->due_at = MIN(agent->due_at, time);
    if (agent->is_asking)
        return;
    usec pause = MAX(agent->due_at, agent->asked_at + STATUS_GAP) - clock_monotonic();
    g_clear_handle_id(&agent->timer, g_source_remove);
    agent->timer = g_timeout_add((guint)(MAX(pause, 0) / USEC_PER_MSEC), ask_status, agent);
}

static void on_status(void *data, json_t *reply, const GError *error) {
    struct agent *agent = data;
    json_decref(agent->daemon_status);
    agent->daemon_status = json_incref(reply);
    send_status(agent, error ? error->message : NULL);
    agent->is_asking = false;
    refresh_by(agent, clock_monotonic() + POLL_GAP);
}

static gboolean ask_status(void *data) {
    struct agent *agent = data;
    agent->timer = 0;
    agent->is_asking = true;
    agent->due_at = USEC_NEVER;
    agent->asked_at = clock_monotonic();
    daemon_link_call(agent->daemon, json_pack("{s:s}", "command", "status"), STATUS_PATIENCE,
                     on_status, agent);
    return G_SOURCE_REMOVE;
}

void agent_status_changed(struct agent *agent) {
    refresh_by(agent, clock_monotonic());
}

static void on_slide(struct agent *agent) {
    usec now = clock_monotonic();
    usec allowed = MAX(now, agent->slides_paid_until - (SLIDE_BURST * SLIDE_GAP));
    if (allowed >= agent->due_at)
        return;
    agent->slides_paid_until = MAX(agent->slides_paid_until, now) + SLIDE_GAP;
    refresh_by(agent, allowed);
}

static void on_daemon_event(void *data, json_t *event) {
    struct agent *agent = data;
    const char *name = message_text(event, "event");
    if (g_str_equal(name, "slide"))
        on_slide(agent);
    else if (!g_str_equal(name, "input"))
        agent_status_changed(agent);
    TELL_PARTS(agent, daemon_event, part->state, event)
}

static void on_daemon_changed(void *data) {
    struct agent *agent = data;
    agent_status_changed(agent);
    TELL_PARTS(agent, daemon_changed, part->state)
}

static void on_synced(void *data) {
    struct agent *agent = data;
    log_info("connected to %s as %s", agent->options.config->broker.url,
             agent->options.config->name);
    agent->is_synced = true;
    agent->heartbeat_at = 0;
    agent_status_changed(agent);
    TELL_PARTS(agent, synced, part->state)
}

static void on_lost(void *data, const char *why) {
    struct agent *agent = data;
    agent->is_synced = false;
    g_clear_pointer(&agent->refusal, g_free);
    log_warning("no connection to %s: %s; trying again", agent->options.config->broker.url, why);
}

static void on_confirmed(void *data, int ticket, const char *refusal) {
    struct agent *agent = data;
    if (refusal)
        log_error("the broker refuses messages from %s (%s); a box's name must be its user's name",
                  agent->options.config->name, refusal);
}

static void on_refused(void *data, const char *filter, const char *why) {
    struct agent *agent = data;
    g_free(agent->refusal);
    agent->refusal = g_strdup_printf("the broker does not let this box subscribe to %s (%s); allow "
                                     "that, and restart swelter-fleet",
                                     filter, why);
    log_error("%s", agent->refusal);
}

static void on_order(void *data, const struct message *message) {
    const struct listener *listener = data;
    g_autoptr(GError) error = NULL;
    json_auto_t *order = message->size ? message_parse(message, &error) : NULL;
    if (error || (order && !order_id(order)))
        log_warning("ignored a message on %s: %s", message->topic,
                    error ? error->message : "it has no id of letters, digits, - and _");
    else
        listener->handler(listener->data, message, order);
}

void agent_listen(struct agent *agent, const char *kind, order_handler *handler, void *data) {
    const struct fleet_config *config = agent->options.config;
    struct listener *listener = g_new(struct listener, 1);
    *listener = (struct listener){handler, data};
    g_ptr_array_add(agent->listeners, listener);
    g_autoptr(GPtrArray) filters = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(filters, topic_to(&(struct target){.kind = TARGET_ALL}, kind));
    for (const char **group = config->groups; *group; group++)
        g_ptr_array_add(filters, topic_to(&(struct target){TARGET_GROUP, *group}, kind));
    g_ptr_array_add(filters, topic_to(&(struct target){TARGET_BOX, config->name}, kind));
    g_ptr_array_add(filters, NULL);
    broker_subscribe_all(agent->broker, (const char *const *)filters->pdata, on_order, listener);
}

bool agent_publish(struct agent *agent, const char *kind, json_t *body, bool retain,
                   GError **error) {
    json_auto_t *owned = body;
    g_autofree char *topic = topic_from(agent->options.config->name, kind);
    return broker_publish_json(agent->broker,
                               (struct publication){.topic = topic, .retain = retain}, owned,
                               error) > 0;
}

void agent_call(struct agent *agent, json_t *request, daemon_reply_handler *done, void *data) {
    daemon_link_call(agent->daemon, request, CALL_PATIENCE, done, data);
}

struct agent *agent_create(const struct agent_options *options) {
    struct agent *agent = g_new(struct agent, 1);
    *agent = (struct agent){.options = *options,
                            .parts = g_array_new(FALSE, FALSE, sizeof(struct part)),
                            .listeners = g_ptr_array_new_with_free_func(g_free),
                            .due_at = USEC_NEVER};
    /* With a fixed id, a new connection ends a dead one at once, and its will comes first. */
    g_autofree char *client_id = g_strconcat("swelter-", options->config->name, NULL);
    g_autofree char *will_topic = topic_from(options->config->name, "presence");
    g_autofree char *will = presence_text(false);
    agent->broker = broker_create(&(struct broker_options){.config = options->config,
                                                           .client_id = client_id,
                                                           .will_topic = will_topic,
                                                           .will = will,
                                                           .max_incoming = MAX_ORDER_BYTES,
                                                           .synced = on_synced,
                                                           .lost = on_lost,
                                                           .confirmed = on_confirmed,
                                                           .refused = on_refused,
                                                           .data = agent});
    agent->daemon = daemon_link_create(&(struct daemon_link_options){.socket = options->socket,
                                                                     .event = on_daemon_event,
                                                                     .changed = on_daemon_changed,
                                                                     .data = agent});
    for (const struct agent_part *const *calls = options->parts; *calls; calls++) {
        struct part part = {*calls, (*calls)->create(agent)};
        if (part.state)
            g_array_append_val(agent->parts, part);
    }
    return agent;
}

void agent_destroy(struct agent *agent) {
    TELL_PARTS(agent, destroy, part->state)
    daemon_link_destroy(agent->daemon);
    broker_destroy(agent->broker);
    g_clear_handle_id(&agent->timer, g_source_remove);
    g_array_unref(agent->parts);
    g_ptr_array_unref(agent->listeners);
    json_decref(agent->daemon_status);
    json_decref(agent->sent);
    g_free(agent->refusal);
    g_free(agent);
}

const struct agent_options *agent_options(const struct agent *agent) {
    return &agent->options;
}

struct broker *agent_broker(const struct agent *agent) {
    return agent->broker;
}

bool agent_is_synced(const struct agent *agent) {
    return agent->is_synced;
}

struct daemon_link *agent_daemon(const struct agent *agent) {
    return agent->daemon;
}

bool agent_daemon_is_up(const struct agent *agent) {
    return daemon_link_is_up(agent->daemon);
}

json_t *agent_daemon_status(const struct agent *agent) {
    return agent->daemon_status;
}
