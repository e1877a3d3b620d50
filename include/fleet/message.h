/* What goes through the broker: JSON objects, each with the version of its format. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define FLEET_FORMAT 1
#define MAX_ID_BYTES 64

/* It lasts only for the call that it is passed to. */
struct message {
    const char *topic;
    const char *payload; /* not terminated */
    size_t size;         /* 0 when a retained message is removed */
    bool is_retained;    /* it was sent before we subscribed */
    usec time_left;      /* until it expires by the broker's clock, or USEC_NEVER */
    usec waited;         /* how long it may have lain unread since, if this process was stopped */
};

/* NULL if it is no JSON object, or is of another format. */
json_t *message_parse(const struct message *message, GError **error);

/* An object with only `format`. */
json_t *message_create(void);
/* With a new `id` too, and `sent`, in milliseconds since 1970. */
json_t *order_create(void);
/* NULL if it has no usable id. */
const char *order_id(const json_t *order);
json_int_t order_sent(const json_t *order);
/* Higher for a newer one. Without a `sequence`, it is `sent`. */
json_int_t order_sequence(const json_t *order);

/* The string under `key`, or NULL. */
const char *message_text(const json_t *object, const char *key);
