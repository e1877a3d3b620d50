#include "fleet/operator.h"

#include "base/problem.h"

#include <string.h>

#define PATIENCE (15 * USEC_PER_SEC)
#define MAX_INCOMING (64U << 20)
/* MQTT does not say when the retained messages are over. This one is asked for last in the same
 * packet, so it comes last. If Mosquitto's queue overflows, it is dropped with the others. */
#define MARKER "swelter/to/operator/marker"

struct operator_link {
    const struct fleet_config *config;
    struct broker *broker;
    GPtrArray *subscribers;
    bool has_marker;
    unsigned received;

    /* Of the call that is waiting. */
    bool is_done;
    char *failure;
    int ticket;
};

struct subscriber {
    struct operator_link *link;
    message_handler *handler;
    void *data;
};

static gboolean set_flag(void *flag) {
    *(bool *)flag = true;
    return G_SOURCE_CONTINUE;
}

bool operator_wait(bool (*is_done)(void *data), void *data, usec patience) {
    bool is_over = false, done = false;
    guint timer =
        patience == USEC_NEVER
            ? 0
            : g_timeout_add((guint)CLAMP(patience / USEC_PER_MSEC, 0, INT_MAX), set_flag, &is_over);
    for (done = is_done(data); !done && !is_over; done = is_done(data))
        g_main_context_iteration(NULL, TRUE);
    g_clear_handle_id(&timer, g_source_remove);
    return done;
}

static bool has_ended(void *data) {
    const struct operator_link *link = data;
    return link->is_done || link->failure;
}

/* It waits for as long as retained messages keep coming. */
static bool await(struct operator_link *link, const char *silence, GError **error) {
    link->is_done = false;
    g_clear_pointer(&link->failure, g_free);
    unsigned before = 0;
    do
        before = link->received;
    while (!operator_wait(has_ended, link, PATIENCE) && link->received != before);
    link->ticket = 0;
    if (link->is_done)
        return true;
    return refuse_as(error, ERROR_PASSING, "the broker at %s: %s", link->config->broker.url,
                     link->failure ? link->failure : silence);
}

static void on_synced(void *data) {
    struct operator_link *link = data;
    link->is_done = true;
}

static void on_lost(void *data, const char *why) {
    struct operator_link *link = data;
    link->has_marker = false;
    if (!link->failure)
        link->failure = g_strdup(why);
}

static void on_confirmed(void *data, int ticket, const char *refusal) {
    struct operator_link *link = data;
    if (ticket != link->ticket || link->failure)
        return;
    link->is_done = !refusal;
    if (refusal)
        link->failure =
            g_strdup_printf("it refused the message (%s); use an operator's login", refusal);
}

static void on_refused(void *data, const char *filter, const char *why) {
    struct operator_link *link = data;
    if (!link->failure)
        link->failure = g_strdup_printf(
            "it refused the subscription to %s (%s); use an operator's login", filter, why);
}

struct operator_link *operator_connect(const struct fleet_config *config, GError **error) {
    g_autoptr(OperatorLink) link = g_new(struct operator_link, 1);
    *link = (struct operator_link){.config = config,
                                   .subscribers = g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *id = g_uuid_string_random();
    link->broker = broker_create(&(struct broker_options){.config = config,
                                                          .client_id = id,
                                                          .max_incoming = MAX_INCOMING,
                                                          .synced = on_synced,
                                                          .lost = on_lost,
                                                          .confirmed = on_confirmed,
                                                          .refused = on_refused,
                                                          .data = link});
    return await(link, "it does not answer", error) ? g_steal_pointer(&link) : NULL;
}

void operator_close(struct operator_link *link) {
    broker_destroy(link->broker);
    g_ptr_array_unref(link->subscribers);
    g_free(link->failure);
    g_free(link);
}

bool operator_publish(struct operator_link *link, struct publication publication,
                      const json_t *body, GError **error) {
    publication.confirm = true;
    link->ticket = broker_publish_json(link->broker, publication, body, error);
    return link->ticket > 0 && await(link, "it did not confirm the message", error);
}

bool operator_stayed_connected(const struct operator_link *link, GError **error) {
    if (link->failure)
        return refuse_as(error, ERROR_PASSING, "the broker at %s: %s", link->config->broker.url,
                         link->failure);
    return true;
}

static void on_message(void *data, const struct message *message) {
    const struct subscriber *subscriber = data;
    subscriber->link->received += message->is_retained;
    if (g_str_equal(message->topic, MARKER))
        subscriber->link->is_done |= message->is_retained && !subscriber->link->ticket;
    else if (subscriber->handler)
        subscriber->handler(subscriber->data, message);
}

bool operator_subscribe(struct operator_link *link, const char *const *filters,
                        message_handler *handler, void *data, GError **error) {
    json_auto_t *marker = message_create();
    if (!link->has_marker &&
        !operator_publish(link, (struct publication){.topic = MARKER, .retain = true}, marker,
                          error))
        return false;
    link->has_marker = true;
    struct subscriber *subscriber = g_new(struct subscriber, 1);
    *subscriber = (struct subscriber){link, handler, data};
    g_ptr_array_add(link->subscribers, subscriber);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)filters);
    g_strv_builder_add(builder, MARKER);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    broker_subscribe_all(link->broker, (const char *const *)all, on_message, subscriber);
    return await(link,
                 "it did not send all that it keeps; for Mosquitto, set max_queued_messages to "
                 "more than twice the number of boxes",
                 error) &&
           operator_stayed_connected(link, error);
}

void operator_forget(struct operator_link *link, void *data) {
    for (guint i = 0; i < link->subscribers->len; i++) {
        struct subscriber *subscriber = link->subscribers->pdata[i];
        if (subscriber->data == data)
            subscriber->handler = NULL;
    }
}
