/* The broker keeps the last alert or dismissal for each target, priority and slide. Giving the
 * daemon those that it has not had, oldest first, leaves the screen as if the box had been online.
 */
#include "fleet/alert_part.h"

#include "base/log.h"
#include "base/problem.h"
#include "command/command.h"
#include "fleet/reply.h"
#include "fleet/state_file.h"

#define STATE_FILE "alerts.json"
#define RETRY_SECONDS 2
#define MAX_ORDERS 200
#define MAX_AGE (INT64_C(1) << 53)

struct standing {
    char *topic, *id;
    json_t *request;
    int priority;
    bool is_alert;
    bool needs_slide; /* which this box may not have */
    bool was_missed;  /* the daemon could not be asked when it was sent */
    usec duration;
    usec ends; /* on the monotonic clock, or USEC_NEVER */
    json_int_t sent, sequence;
    json_int_t rank; /* higher is newer */
};

struct alerts {
    struct agent *agent;
    GPtrArray *orders; /* oldest first */
    /* `done` has the `id` and `sequence` of the last order that was dealt with, by topic, and
     * whether it was `refused`. `raised` is whether the alert that is up came from here. */
    json_t *state;
    bool is_unsaved;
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

static void save(struct alerts *alerts) {
    alerts->is_unsaved = !state_file_save(alerts->agent, STATE_FILE, alerts->state);
}

static json_t *record_of(const struct alerts *alerts, const struct standing *order) {
    return json_object_get(json_object_get(alerts->state, "done"), order->topic);
}

/* A broker that has crashed goes back to the orders that it last saved. */
static bool is_done(const struct alerts *alerts, const struct standing *order) {
    const json_t *record = record_of(alerts, order);
    return g_strcmp0(message_text(record, "id"), order->id) == 0 ||
           (order->was_missed && order->sequence < order_sequence(record));
}

static bool was_refused(const struct alerts *alerts, const struct standing *order) {
    return is_done(alerts, order) &&
           json_is_true(json_object_get(record_of(alerts, order), "refused"));
}

static void mark_done(struct alerts *alerts, const struct standing *order, bool is_refused) {
    json_object_set_new(json_object_get(alerts->state, "done"), order->topic,
                        json_pack("{s:s, s:I, s:b}", "id", order->id, "sequence", order->sequence,
                                  "refused", is_refused));
    save(alerts);
}

static bool is_over(const struct standing *order) {
    return order->ends != USEC_NEVER && order->ends - clock_monotonic() < USEC_PER_MSEC;
}

static bool is_raised(const struct alerts *alerts) {
    return json_is_true(json_object_get(alerts->state, "raised"));
}

/* Then the screen need not flash it. A slide's alert counts only once the daemon has taken it. */
static bool is_overruled(const struct alerts *alerts, guint index) {
    const struct standing *order = alerts->orders->pdata[index];
    for (guint i = index + 1; i < alerts->orders->len; i++) {
        const struct standing *later = alerts->orders->pdata[i];
        if (later->priority >= order->priority && !was_refused(alerts, later) &&
            (!later->needs_slide || is_done(alerts, later)))
            return true;
    }
    return false;
}

static bool outranks(const struct standing *alert, const struct standing *later) {
    json_int_t gap = later->sent - alert->sent;
    return alert->priority > later->priority &&
           (!alert->duration || (gap >= 0 && gap < alert->duration / USEC_PER_MSEC));
}

/* Whether it was sent during a higher alert that has since ended, so the daemon cannot tell. */
static bool was_outranked(const struct alerts *alerts, guint index) {
    const struct standing *order = alerts->orders->pdata[index], *up = NULL;
    for (guint i = 0; i < index; i++) {
        const struct standing *earlier = alerts->orders->pdata[i];
        if (!was_refused(alerts, earlier) && !(up && outranks(up, earlier)))
            up = earlier->is_alert ? earlier : NULL;
    }
    return order->was_missed && up && is_over(up) && outranks(up, order);
}

/* An alert that is over still counts if it replaced another, or kept one out. */
static bool has_effect(const struct alerts *alerts, guint index) {
    const struct standing *order = alerts->orders->pdata[index];
    if (!is_over(order) || is_raised(alerts))
        return true;
    for (guint i = index + 1; order->needs_slide && i < alerts->orders->len; i++) {
        if (outranks(order, alerts->orders->pdata[i]))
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

static void ask_daemon(struct alerts *alerts, const struct standing *order);

static void on_reply(void *data, json_t *reply, const GError *error) {
    struct alerts *alerts = data;
    struct standing *order = g_steal_pointer(&alerts->asked);
    if (!reply && error_kind_of(error) != ERROR_LASTING) {
        alerts->retry = g_timeout_add_seconds(RETRY_SECONDS, on_retry, alerts);
    } else if (reply && order->needs_slide && is_over(order)) {
        /* It must be gone before the next order is tried. */
        order->needs_slide = false;
        ask_daemon(alerts, order);
    } else {
        if (reply) {
            json_object_set_new(alerts->state, "raised", json_boolean(order->is_alert));
            reply_to_order(alerts->agent, order->id, reply);
        } else {
            log_warning("the alert or dismissal %s was refused: %s", order->id, error->message);
            refuse_order(alerts->agent, order->id, error->message);
        }
        mark_done(alerts, order, !reply);
        advance(alerts);
    }
    standing_destroy(order);
}

/* An alert that is over took the place of the one before it, so that one ends too. For a slide,
 * that holds only if the box has it, so it is tried for an instant. */
static void ask_daemon(struct alerts *alerts, const struct standing *order) {
    struct standing *asked = alerts->asked = standing_copy(order);
    if (is_over(order) && !order->needs_slide) {
        json_decref(asked->request);
        asked->request = json_pack("{s:s, s:i}", "command", "dismiss", "priority", order->priority);
        asked->is_alert = false;
    } else if (order->ends != USEC_NEVER) {
        usec left = MAX(order->ends - clock_monotonic(), USEC_PER_MSEC);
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
        bool is_outranked = was_outranked(alerts, i);
        if (is_outranked || is_overruled(alerts, i) || !has_effect(alerts, i)) {
            refuse_order(agent, order->id, "it was over before this box could show it");
            mark_done(alerts, order, is_outranked);
        } else {
            ask_daemon(alerts, order);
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
    return (usec)CLAMP(age, 0, (double)MAX_AGE) + message->waited;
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
        .needs_slide = command.verb == VERB_ALERT && !command.text,
        .duration = command.duration,
        .ends = command.duration ? clock_monotonic() + command.duration - age_of(message, body)
                                 : USEC_NEVER,
        .sent = order_sent(body),
        .sequence = order_sequence(body),
        .rank = order_sequence(body),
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
    order->was_missed = message->is_retained || !agent_daemon_is_up(alerts->agent);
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
    save(alerts);
}

/* It is called every few seconds, so it also tries again. */
static void describe(void *data, json_t *status, json_t *problems) {
    struct alerts *alerts = data;
    if (alerts->is_unsaved)
        save(alerts);
    if (alerts->is_unsaved)
        json_array_append_new(problems,
                              json_string("the agent cannot save " STATE_FILE
                                          ", so an old alert may return; is the disk full?"));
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
    if (alerts->is_unsaved)
        save(alerts);
    g_ptr_array_unref(alerts->orders);
    json_decref(alerts->state);
    g_free(alerts);
}

const struct agent_part alert_part = {.create = create,
                                      .destroy = destroy,
                                      .synced = on_change,
                                      .describe = describe,
                                      .daemon_event = on_daemon_event,
                                      .daemon_changed = on_change};
