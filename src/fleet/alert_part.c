/* The broker keeps the last alert or dismissal for each target and priority. Giving the daemon
 * those that it has not had, oldest first, leaves the screen as if the box had been online. */
#include "fleet/alert_part.h"

#include "base/log.h"
#include "base/problem.h"
#include "command/command.h"
#include "fleet/reply.h"
#include "fleet/state_file.h"

#define STATE_FILE "alerts.json"
#define RETRY_SECONDS 2
#define MAX_ORDERS 200
#define MAX_SENT (INT64_C(1) << 53)

struct standing {
    char *topic, *id;
    json_t *request;
    int priority;
    bool is_alert;
    usec ends;       /* on the monotonic clock, or USEC_NEVER */
    json_int_t rank; /* higher is newer */
};

struct alerts {
    struct agent *agent;
    GPtrArray *orders; /* oldest first */
    /* `done` has the id of the last order that was followed, by topic. `raised` is whether the
     * alert that is up came from here. */
    json_t *state;
    struct standing *asked; /* a copy of what the daemon is being asked */
    guint retry;
};

static void standing_destroy(void *data) {
    struct standing *order = data;
    json_decref(order->request);
    g_free(order->topic);
    g_free(order->id);
    g_free(order);
}

static struct standing *standing_copy(const struct standing *order) {
    struct standing *copy = g_memdup2(order, sizeof *order);
    copy->topic = g_strdup(order->topic);
    copy->id = g_strdup(order->id);
    copy->request = json_copy(order->request);
    return copy;
}

static bool is_done(const struct alerts *alerts, const struct standing *order) {
    const json_t *done = json_object_get(alerts->state, "done");
    return g_strcmp0(message_text(done, order->topic), order->id) == 0;
}

static void mark_done(struct alerts *alerts, const struct standing *order) {
    json_object_set_new(json_object_get(alerts->state, "done"), order->topic,
                        json_string(order->id));
    state_file_save(alerts->agent, STATE_FILE, alerts->state);
}

static bool is_raised(const struct alerts *alerts) {
    return json_is_true(json_object_get(alerts->state, "raised"));
}

/* Then the screen need not flash an alert that is already over. */
static bool is_overruled(const struct alerts *alerts, guint index) {
    const struct standing *order = alerts->orders->pdata[index];
    for (guint i = index + 1; i < alerts->orders->len; i++) {
        if (((const struct standing *)alerts->orders->pdata[i])->priority >= order->priority)
            return true;
    }
    return false;
}

static void advance(struct alerts *alerts);

static gboolean on_retry(void *data) {
    struct alerts *alerts = data;
    alerts->retry = 0;
    advance(alerts);
    return G_SOURCE_REMOVE;
}

static void on_reply(void *data, json_t *reply, const GError *error) {
    struct alerts *alerts = data;
    struct standing *order = g_steal_pointer(&alerts->asked);
    if (reply) {
        json_object_set_new(alerts->state, "raised", json_boolean(order->is_alert));
        reply_to_order(alerts->agent, order->id, reply);
    } else if (error_kind_of(error) == ERROR_LASTING) {
        log_warning("the alert or dismissal %s was refused: %s", order->id, error->message);
        refuse_order(alerts->agent, order->id, error->message);
    }
    if (reply || error_kind_of(error) == ERROR_LASTING) {
        mark_done(alerts, order);
        advance(alerts);
    } else {
        alerts->retry = g_timeout_add_seconds(RETRY_SECONDS, on_retry, alerts);
    }
    standing_destroy(order);
}

/* An alert that is over took the place of the one before it, so that one ends too. */
static void ask_daemon(struct alerts *alerts, const struct standing *order, usec left) {
    struct standing *asked = alerts->asked = standing_copy(order);
    if (left < USEC_PER_MSEC) {
        json_decref(asked->request);
        asked->request = json_pack("{s:s, s:i}", "command", "dismiss", "priority", order->priority);
        asked->is_alert = false;
    } else if (left != USEC_NEVER) {
        json_object_set_new(asked->request, "seconds", json_real(usec_to_seconds(left)));
    }
    /* It is short, so that the time left is still about right when a slow daemon gets it. */
    daemon_link_call(agent_daemon(alerts->agent), json_incref(asked->request), 5 * USEC_PER_SEC,
                     on_reply, alerts);
}

static void advance(struct alerts *alerts) {
    struct agent *agent = alerts->agent;
    bool more_may_come = broker_is_connected(agent_broker(agent)) && !agent_is_synced(agent);
    if (more_may_come || !agent_daemon_is_up(agent))
        return;
    g_clear_handle_id(&alerts->retry, g_source_remove);
    for (guint i = 0; i < alerts->orders->len && !alerts->asked; i++) {
        const struct standing *order = alerts->orders->pdata[i];
        if (is_done(alerts, order))
            continue;
        usec left = order->ends == USEC_NEVER ? USEC_NEVER : order->ends - clock_monotonic();
        if (is_overruled(alerts, i) || (left < USEC_PER_MSEC && !is_raised(alerts))) {
            refuse_order(agent, order->id, "it was over before this box could show it");
            mark_done(alerts, order);
        } else {
            ask_daemon(alerts, order, left);
        }
    }
}

/* The broker counts down from the order's `lifetime`, so no clock need be right. */
static usec age_of(const struct message *message, const json_t *body) {
    double age = 0;
    if (message->is_retained && message->time_left != USEC_NEVER)
        age = (json_number_value(json_object_get(body, "lifetime")) * USEC_PER_SEC) -
              (double)message->time_left;
    else if (message->is_retained)
        age = (double)clock_wall() - ((double)order_sent(body) * USEC_PER_MSEC);
    return (usec)CLAMP(age, 0, (double)MAX_SENT) + message->waited;
}

static struct standing *read_order(const struct message *message, json_t *body, GError **error) {
    json_t *request = json_object_get(body, "request");
    struct command command = {0};
    if (!command_from_json(&command, request, error))
        return NULL;
    struct standing order = {
        .topic = (char *)message->topic,
        .id = (char *)order_id(body),
        .request = request,
        .priority = command.priority,
        .is_alert = command.verb == VERB_ALERT,
        .ends = command.duration ? clock_monotonic() + command.duration - age_of(message, body)
                                 : USEC_NEVER,
        .rank = CLAMP(order_sent(body), 0, MAX_SENT),
    };
    bool is_dismissal = command.verb == VERB_DISMISS;
    command_finish(&command);
    if (order.is_alert || is_dismissal)
        return standing_copy(&order);
    g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "only alert and dismiss go to this topic");
    return NULL;
}

static int compare_ranks(const void *a, const void *b) {
    const struct standing *first = *(struct standing *const *)a;
    const struct standing *second = *(struct standing *const *)b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

/* What comes while we listen is the newest, whatever its sender's clock says. */
static void add_order(struct alerts *alerts, struct standing *order, bool is_retained) {
    GPtrArray *orders = alerts->orders;
    if (!is_retained && orders->len > 0)
        order->rank =
            MAX(order->rank, ((struct standing *)orders->pdata[orders->len - 1])->rank + 1);
    g_ptr_array_add(orders, order);
    g_ptr_array_sort(orders, compare_ranks);
    if (orders->len > MAX_ORDERS)
        g_ptr_array_remove_index(orders, 0);
}

static void on_order(void *data, const struct message *message, json_t *body) {
    struct alerts *alerts = data;
    g_autoptr(GError) error = NULL;
    struct standing *order = body ? read_order(message, body, &error) : NULL;
    if (error) {
        log_warning("ignored a message on %s: %s", message->topic, error->message);
        refuse_order(alerts->agent, order_id(body), error->message);
        return;
    }
    for (guint i = 0; i < alerts->orders->len; i++) {
        const struct standing *known = alerts->orders->pdata[i];
        if (!g_str_equal(known->topic, message->topic))
            continue;
        if (order && g_str_equal(known->id, order->id))
            g_clear_pointer(&order, standing_destroy);
        else
            g_ptr_array_remove_index(alerts->orders, i);
        break;
    }
    if (!order)
        return;
    if (!agent_daemon_is_up(alerts->agent) && !message->is_retained)
        refuse_order(alerts->agent, order->id,
                     "Swelter is not running; it gets this when it is back");
    add_order(alerts, order, message->is_retained);
    advance(alerts);
}

static void on_change(void *data) {
    advance(data);
}

static void on_daemon_event(void *data, json_t *event) {
    struct alerts *alerts = data;
    if (!json_is_null(json_object_get(event, "alert")) || !is_raised(alerts))
        return;
    json_object_set_new(alerts->state, "raised", json_false());
    state_file_save(alerts->agent, STATE_FILE, alerts->state);
}

static void *create(struct agent *agent) {
    struct alerts *alerts = g_new(struct alerts, 1);
    *alerts = (struct alerts){.agent = agent,
                              .orders = g_ptr_array_new_with_free_func(standing_destroy),
                              .state = state_file_load(agent, STATE_FILE)};
    if (!json_is_object(json_object_get(alerts->state, "done")))
        json_object_set_new(alerts->state, "done", json_object());
    agent_listen(agent, "alert/+", on_order, alerts);
    return alerts;
}

static void destroy(void *data) {
    struct alerts *alerts = data;
    g_clear_handle_id(&alerts->retry, g_source_remove);
    g_clear_pointer(&alerts->asked, standing_destroy);
    g_ptr_array_unref(alerts->orders);
    json_decref(alerts->state);
    g_free(alerts);
}

const struct agent_part alert_part = {.create = create,
                                      .destroy = destroy,
                                      .synced = on_change,
                                      .daemon_event = on_daemon_event,
                                      .daemon_changed = on_change};
