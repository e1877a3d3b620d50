/* One try at opening a connection to the broker. It has a thread, since libmosquitto blocks while
 * it looks a name up and connects. */
#pragma once

#include "fleet/config.h"

#include <mosquitto.h>

#define KEEPALIVE_SECONDS 30
/* Before the connection is made, the errors that libmosquitto logs are those of TLS. */
#define TLS_FAILURE "TLS failed; check the port, ca, the broker's name and the clock (%s)"

struct dial;

struct dial_options {
    const struct fleet_config *config;
    const char *client_id, *will_topic, *will;
    unsigned max_incoming;
    /* On the loop. It takes over `client`, whose handshake is still to come, or gets `why` not. */
    void (*done)(void *data, struct mosquitto *client, const char *why);
    void *data;
};

/* It frees itself after `done`. NULL if the credentials cannot be read. */
struct dial *dial_start(const struct dial_options *options, GError **error);
/* `done` is then never called. It is for the way out, and may block for a second. */
void dial_cancel(struct dial *dial);
