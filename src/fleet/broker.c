#include "fleet/broker.h"

#include "base/failure.h"
#include "fleet/dial.h"

#include <errno.h>
#include <glib-unix.h>
#include <mqtt_protocol.h>
#include <poll.h>
#include <string.h>
#include <time.h>

#define TICK_SECONDS 2
#define LONGEST_PAUSE (60 * USEC_PER_SEC)
/* A connection that ends sooner counts as a failure, as when two boxes have one name. */
#define STEADY (30 * USEC_PER_SEC)
#define PACKETS_PER_TURN 200
/* Nobody subscribes to it. The answer to leaving it comes after all that was asked for before. */
#define FENCE "swelter/to/nobody"

struct subscription {
    char **filters;
    message_handler *handler;
    void *data;
    int ticket; /* 0 once the broker has answered */
};

struct broker {
    struct broker_options options;
    char *client_id, *will_topic, *will;
    GArray *subscriptions;
    struct dial *dial;
    struct mosquitto *client;
    guint reader, writer, ticker, retry;
    bool is_connected;
    char *why; /* the first error of this connection */
    unsigned failures;
    usec connected_at;
    usec drained_at; /* when the socket was last seen empty */
};

/* Unlike the monotonic clock, it goes on while the box is suspended. */
static usec uptime(void) {
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (now.tv_sec * USEC_PER_SEC) + (now.tv_nsec / 1000);
}

static bool is_steady(const struct broker *broker) {
    return broker->is_connected && uptime() - broker->connected_at > STEADY;
}

static void close_client(struct broker *broker) {
    g_clear_handle_id(&broker->reader, g_source_remove);
    g_clear_handle_id(&broker->writer, g_source_remove);
    g_clear_handle_id(&broker->ticker, g_source_remove);
    g_clear_pointer(&broker->client, mosquitto_destroy);
    g_clear_pointer(&broker->why, g_free);
    broker->is_connected = false;
}

static gboolean start_dial(void *data);

static void fail(struct broker *broker, const char *fallback) {
    g_autofree char *why = g_strdup(broker->why ? broker->why : fallback);
    if (is_steady(broker))
        broker->failures = 0;
    close_client(broker);
    usec pause = failure_random_pause(broker->failures++, LONGEST_PAUSE);
    broker->retry = g_timeout_add((guint)(pause / USEC_PER_MSEC), start_dial, broker);
    if (broker->options.lost)
        broker->options.lost(broker->options.data, why);
}

/* Takes what a call to libmosquitto returned, and says whether the connection is still there. */
static bool survives(struct broker *broker, int result) {
    if (result == MOSQ_ERR_SUCCESS && mosquitto_socket(broker->client) >= 0)
        return true;
    if (result == MOSQ_ERR_KEEPALIVE)
        fail(broker, "it does not answer");
    else if (broker->is_connected && broker->will && broker->failures > 2 && !is_steady(broker))
        fail(broker, "the connection is closed again and again; does another box have this name?");
    else if (broker->is_connected)
        fail(broker, "the connection was closed");
    else
        fail(broker, "it closed the connection; check the port, and mqtt:// or mqtts://");
    return false;
}

static gboolean on_writable(int fd, GIOCondition condition, void *data) {
    struct broker *broker = data;
    /* In a TLS handshake, only reading goes on with it. */
    if (!broker->is_connected && !survives(broker, mosquitto_loop_read(broker->client, 1)))
        return G_SOURCE_REMOVE;
    if (!survives(broker, mosquitto_loop_write(broker->client, 1)))
        return G_SOURCE_REMOVE;
    /* libmosquitto 2.0.21 wants to write all through a handshake, while it waits for the broker. */
    if (broker->is_connected && mosquitto_want_write(broker->client))
        return G_SOURCE_CONTINUE;
    broker->writer = 0;
    return G_SOURCE_REMOVE;
}

static void write_soon(struct broker *broker) {
    if (!broker->writer && mosquitto_want_write(broker->client))
        broker->writer =
            g_unix_fd_add(mosquitto_socket(broker->client), G_IO_OUT, on_writable, broker);
}

/* Returns what poll() finds, and notes the time if there is nothing to read. */
static int check_input(struct broker *broker) {
    struct pollfd wait = {.fd = mosquitto_socket(broker->client), .events = POLLIN};
    usec before = uptime();
    if (poll(&wait, 1, 0) == 0)
        broker->drained_at = before;
    return wait.revents;
}

static gboolean on_readable(int fd, GIOCondition condition, void *data) {
    struct broker *broker = data;
    int events = POLLIN;
    for (int i = 0; i < PACKETS_PER_TURN && events; i++) {
        if (!survives(broker, mosquitto_loop_read(broker->client, 1)))
            return G_SOURCE_REMOVE;
        events = check_input(broker);
    }
    /* libmosquitto 2.0.11 takes a reset in the TLS handshake for a reason to wait. */
    if (events & (POLLHUP | POLLERR) && !broker->is_connected)
        return survives(broker, MOSQ_ERR_CONN_LOST);
    write_soon(broker);
    return G_SOURCE_CONTINUE;
}

static gboolean on_tick(void *data) {
    struct broker *broker = data;
    if (!survives(broker, mosquitto_loop_misc(broker->client)))
        return G_SOURCE_REMOVE;
    check_input(broker);
    write_soon(broker);
    return G_SOURCE_CONTINUE;
}

/* At QoS 0: with a clean session QoS 1 saves no message, and brokers queue fewer of those. */
static void send_subscription(struct broker *broker, guint index) {
    struct subscription *entry = &g_array_index(broker->subscriptions, struct subscription, index);
    mosquitto_subscribe_multiple(broker->client, &entry->ticket, (int)g_strv_length(entry->filters),
                                 entry->filters, 0, 0, NULL);
}

static void on_subscribed(struct mosquitto *client, void *data, int ticket, int count,
                          const int *reasons) {
    struct broker *broker = data;
    for (guint i = 0; i < broker->subscriptions->len; i++) {
        struct subscription *entry = &g_array_index(broker->subscriptions, struct subscription, i);
        if (entry->ticket != ticket)
            continue;
        entry->ticket = 0;
        for (int at = 0; at < count && entry->filters[at]; at++)
            if (reasons[at] >= MQTT_RC_UNSPECIFIED && broker->options.refused)
                broker->options.refused(broker->options.data, entry->filters[at],
                                        mosquitto_reason_string(reasons[at]));
    }
}

static char *explain_refusal(const struct fleet_config *config, int reason) {
    if (reason != MQTT_RC_NOT_AUTHORIZED && reason != MQTT_RC_BAD_USERNAME_OR_PASSWORD)
        return g_strconcat("it refused: ", mosquitto_reason_string(reason), NULL);
    if (!config->user)
        return g_strdup("it refused the login; give user and password_file");
    return g_strdup_printf("it refused the login of \"%s\"; check the user, the password and the "
                           "port (usually 8883 for a box, and 8884 for an operator)",
                           config->user);
}

static void on_connect(struct mosquitto *client, void *data, int reason, int flags,
                       const mosquitto_property *properties) {
    struct broker *broker = data;
    if (reason != MQTT_RC_SUCCESS) {
        g_free(broker->why);
        broker->why = explain_refusal(broker->options.config, reason);
        return;
    }
    broker->is_connected = true;
    broker->connected_at = uptime();
    for (guint i = 0; i < broker->subscriptions->len; i++)
        send_subscription(broker, i);
    mosquitto_unsubscribe(client, NULL, FENCE);
    if (broker->options.connected)
        broker->options.connected(broker->options.data);
}

static void on_fence(struct mosquitto *client, void *data, int ticket) {
    struct broker *broker = data;
    if (broker->options.synced)
        broker->options.synced(broker->options.data);
}

static void on_confirmation(struct mosquitto *client, void *data, int ticket, int reason,
                            const mosquitto_property *properties) {
    struct broker *broker = data;
    if (broker->options.confirmed)
        broker->options.confirmed(broker->options.data, ticket,
                                  reason < MQTT_RC_UNSPECIFIED ? NULL
                                                               : mosquitto_reason_string(reason));
}

static void on_log(struct mosquitto *client, void *data, int level, const char *text) {
    struct broker *broker = data;
    if (level != MOSQ_LOG_ERR || broker->why || broker->is_connected)
        return;
    broker->why = g_strdup_printf(TLS_FAILURE, text);
}

static usec time_left(const mosquitto_property *properties) {
    uint32_t seconds = 0;
    if (!mosquitto_property_read_int32(properties, MQTT_PROP_MESSAGE_EXPIRY_INTERVAL, &seconds,
                                       false))
        return USEC_NEVER;
    return seconds * USEC_PER_SEC;
}

static bool matches_any(char **filters, const char *topic) {
    bool matches = false;
    for (; *filters && !matches; filters++)
        mosquitto_topic_matches_sub(*filters, topic, &matches);
    return matches;
}

static void on_message(struct mosquitto *client, void *data, const struct mosquitto_message *raw,
                       const mosquitto_property *properties) {
    struct broker *broker = data;
    usec unread = uptime() - broker->drained_at - ((TICK_SECONDS + 1) * USEC_PER_SEC);
    const struct message message = {.topic = raw->topic,
                                    .payload = raw->payload ? raw->payload : "",
                                    .size = (size_t)raw->payloadlen,
                                    .is_retained = raw->retain,
                                    .time_left = time_left(properties),
                                    .waited = MAX(unread, 0)};
    if (broker->options.max_incoming && message.size > broker->options.max_incoming)
        return;
    for (guint i = 0; i < broker->subscriptions->len; i++) {
        struct subscription entry = g_array_index(broker->subscriptions, struct subscription, i);
        if (matches_any(entry.filters, message.topic))
            entry.handler(entry.data, &message);
    }
}

static void on_dialled(void *data, struct mosquitto *client, const char *why) {
    struct broker *broker = data;
    broker->dial = NULL;
    if (!client) {
        fail(broker, why);
        return;
    }
    broker->client = client;
    broker->drained_at = uptime();
    mosquitto_user_data_set(client, broker);
    mosquitto_log_callback_set(client, on_log);
    mosquitto_connect_v5_callback_set(client, on_connect);
    mosquitto_subscribe_callback_set(client, on_subscribed);
    mosquitto_unsubscribe_callback_set(client, on_fence);
    mosquitto_publish_v5_callback_set(client, on_confirmation);
    mosquitto_message_v5_callback_set(client, on_message);
    broker->reader = g_unix_fd_add(mosquitto_socket(client), G_IO_IN, on_readable, broker);
    broker->ticker = g_timeout_add_seconds(TICK_SECONDS, on_tick, broker);
    write_soon(broker);
}

static gboolean start_dial(void *data) {
    struct broker *broker = data;
    g_autoptr(GError) error = NULL;
    broker->retry = 0;
    broker->dial = dial_start(&(struct dial_options){.config = broker->options.config,
                                                     .client_id = broker->client_id,
                                                     .will_topic = broker->will_topic,
                                                     .will = broker->will,
                                                     .max_incoming = broker->options.max_incoming,
                                                     .done = on_dialled,
                                                     .data = broker},
                              &error);
    if (!broker->dial)
        fail(broker, error->message);
    return G_SOURCE_REMOVE;
}

static void subscription_clear(void *data) {
    g_strfreev(((struct subscription *)data)->filters);
}

struct broker *broker_create(const struct broker_options *options) {
    mosquitto_lib_init();
    struct broker *broker = g_new(struct broker, 1);
    *broker = (struct broker){
        .options = *options,
        .client_id = g_strdup(options->client_id),
        .will_topic = g_strdup(options->will_topic),
        .will = g_strdup(options->will),
        .subscriptions = g_array_new(FALSE, FALSE, sizeof(struct subscription)),
        .retry = g_timeout_add(0, start_dial, broker),
    };
    g_array_set_clear_func(broker->subscriptions, subscription_clear);
    return broker;
}

void broker_destroy(struct broker *broker) {
    broker->options = (struct broker_options){0};
    if (broker->is_connected) {
        mosquitto_disconnect_v5(broker->client, broker->will ? MQTT_RC_DISCONNECT_WITH_WILL_MSG : 0,
                                NULL);
        mosquitto_loop_write(broker->client, 1);
    }
    close_client(broker);
    g_clear_pointer(&broker->dial, dial_cancel);
    g_clear_handle_id(&broker->retry, g_source_remove);
    g_array_unref(broker->subscriptions);
    g_free(broker->client_id);
    g_free(broker->will_topic);
    g_free(broker->will);
    g_free(broker);
}

bool broker_is_connected(const struct broker *broker) {
    return broker->is_connected;
}

bool broker_is_sending(const struct broker *broker) {
    return broker->writer != 0;
}

void broker_subscribe_all(struct broker *broker, const char *const *filters,
                          message_handler *handler, void *data) {
    struct subscription entry = {
        .filters = g_strdupv((char **)filters), .handler = handler, .data = data};
    g_array_append_val(broker->subscriptions, entry);
    if (!broker->is_connected)
        return;
    send_subscription(broker, broker->subscriptions->len - 1);
    write_soon(broker);
}

void broker_subscribe(struct broker *broker, const char *filter, message_handler *handler,
                      void *data) {
    broker_subscribe_all(broker, (const char *[]){filter, NULL}, handler, data);
}

int broker_publish(struct broker *broker, const struct publication *publication, GError **error) {
    if (!broker->is_connected)
        return refuse_as(error, ERROR_PASSING, "there is no connection to the broker");
    mosquitto_property *properties = NULL;
    usec seconds = (publication->lifetime + USEC_PER_SEC - 1) / USEC_PER_SEC;
    if (seconds > 0)
        mosquitto_property_add_int32(&properties, MQTT_PROP_MESSAGE_EXPIRY_INTERVAL,
                                     (uint32_t)MIN(seconds, INT32_MAX));
    int ticket = 0;
    int result = mosquitto_publish_v5(broker->client, &ticket, publication->topic,
                                      (int)MIN(publication->size, INT_MAX), publication->payload,
                                      publication->confirm, publication->retain, properties);
    mosquitto_property_free_all(&properties);
    write_soon(broker);
    if (result == MOSQ_ERR_OVERSIZE_PACKET)
        return refuse(error, "%zu bytes are more than the broker takes", publication->size);
    if (result != MOSQ_ERR_SUCCESS)
        return refuse(error, "cannot send to the broker: %s", mosquitto_strerror(result));
    return ticket;
}

int broker_publish_json(struct broker *broker, struct publication publication, const json_t *body,
                        GError **error) {
    g_autofree char *text = body ? json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(15)) : NULL;
    publication.payload = text;
    publication.size = text ? strlen(text) : 0;
    return broker_publish(broker, &publication, error);
}
