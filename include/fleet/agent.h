/* The agent of one box. It has no global state, so a process can run many. What it does beyond
 * keeping its status is done by parts, which are listed in parts.c. */
#pragma once

#include "fleet/broker.h"
#include "fleet/daemon_link.h"

/* The largest message that a box takes. */
#define MAX_ORDER_BYTES (128 * 1024)

struct agent;

/* Each function but the first two may be NULL, and gets what `create` returned. */
struct agent_part {
    /* NULL leaves the part out, as when the config does not ask for it. */
    void *(*create)(struct agent *agent);
    void (*destroy)(void *part);
    /* On each connection to the broker, once all the standing orders have come. */
    void (*synced)(void *part);
    /* As in swelter-protocol(7). */
    void (*daemon_event)(void *part, json_t *event);
    /* The daemon has come or gone; see agent_daemon_is_up. */
    void (*daemon_changed)(void *part);
    /* Adds fields to the box's status, and sentences to its problems. */
    void (*describe)(void *part, json_t *status, json_t *problems);
    /* The status has just been sent. */
    void (*status_sent)(void *part, json_t *status);
};

/* All of it must outlive the agent. */
struct agent_options {
    const struct fleet_config *config;
    const char *socket;
    const char *state;                     /* a folder that exists */
    const struct agent_part *const *parts; /* ends in NULL */
};

struct agent *agent_create(const struct agent_options *options);
void agent_destroy(struct agent *agent);

const struct agent_options *agent_options(const struct agent *agent);
struct broker *agent_broker(const struct agent *agent);

/* `order` is borrowed, has an id, and is NULL if a standing order was removed. */
typedef void order_handler(void *data, const struct message *message, json_t *order);
/* Hears `kind`, which may have wildcards, when it is sent to this box, its groups or all. Standing
 * orders come again on each connection, in any order, before `synced`. Call it from `create`. */
void agent_listen(struct agent *agent, const char *kind, order_handler *handler, void *data);
/* Connected, and the standing orders have all come. */
bool agent_is_synced(const struct agent *agent);

/* To swelter/box/NAME/`kind`. It takes over `body`, and fails while there is no connection. */
bool agent_publish(struct agent *agent, const char *kind, json_t *body, bool retain,
                   GError **error);
/* Has the status made again within a second, and sent if it differs. */
void agent_status_changed(struct agent *agent);

/* See daemon_link_call; the patience is 30 seconds. */
void agent_call(struct agent *agent, json_t *request, daemon_reply_handler *done, void *data);
struct daemon_link *agent_daemon(const struct agent *agent);
bool agent_daemon_is_up(const struct agent *agent);
/* The daemon's last reply to `status`, borrowed; NULL while it does not answer. */
json_t *agent_daemon_status(const struct agent *agent);
