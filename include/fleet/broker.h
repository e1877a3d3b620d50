/* A connection to an MQTT 5 broker on GLib's default loop, which it never blocks. It connects again
 * by itself, with a clean session. No handler may destroy it. */
#pragma once

#include "fleet/config.h"
#include "fleet/message.h"

struct broker;

typedef void message_handler(void *data, const struct message *message);

/* Any handler may be NULL. */
struct broker_options {
    const struct fleet_config *config; /* must outlive the connection */
    const char *client_id;             /* NULL for any */
    const char *will_topic, *will;     /* retained; also sent when we leave in good order */
    unsigned max_incoming;             /* in bytes; the broker drops what is larger */
    void (*connected)(void *data);
    /* After `connected`, once the retained messages of the subscriptions have come. */
    void (*synced)(void *data);
    /* The connection ended, or a try failed. */
    void (*lost)(void *data, const char *why);
    /* The broker's answer to a confirmed publication; `refusal` is NULL if it took it. */
    void (*confirmed)(void *data, int ticket, const char *refusal);
    /* The broker refused one filter of a subscription. The others stand. */
    void (*refused)(void *data, const char *filter, const char *why);
    void *data;
};

struct publication {
    const char *topic;
    const void *payload;
    size_t size;
    bool retain;
    bool confirm;  /* QoS 1 */
    usec lifetime; /* after which the broker drops it; 0 is never */
};

struct broker *broker_create(const struct broker_options *options);
void broker_destroy(struct broker *broker);
bool broker_is_connected(const struct broker *broker);
/* Whether messages are waiting for the network to take them. */
bool broker_is_sending(const struct broker *broker);

/* For this connection and all later ones. Each message goes to every handler that it matches. */
void broker_subscribe(struct broker *broker, const char *filter, message_handler *handler,
                      void *data);
/* The same for several filters, ending in NULL, in one packet. */
void broker_subscribe_all(struct broker *broker, const char *const *filters,
                          message_handler *handler, void *data);

/* Returns a ticket above 0. Nothing is kept for later: without a connection, it returns 0. */
int broker_publish(struct broker *broker, const struct publication *publication, GError **error);
/* With `body` as the payload. */
int broker_publish_json(struct broker *broker, struct publication publication, const json_t *body,
                        GError **error);
