/* An operator's connection to the broker. Its calls block, and run the loop while they do, so no
 * handler may make one. */
#pragma once

#include "fleet/broker.h"

/* The exit statuses of the operator's commands, beside EXIT_SUCCESS. */
enum {
    EXIT_REFUSED = 1, /* by a box, or any other failure */
    EXIT_USAGE = 2,
    EXIT_SILENT = 3, /* no box refused, but not all answered */
    EXIT_NO_BROKER = 4,
};

struct operator_link;

/* Fails if the first try does. A connection that is lost later is made again. */
struct operator_link *operator_connect(const struct fleet_config *config, GError **error);
void operator_close(struct operator_link *link);
typedef struct operator_link OperatorLink;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OperatorLink, operator_close)

/* Returns once `handler` has had every retained message of `filters`, which ends in NULL. It goes
 * on getting new ones until operator_forget or operator_close. */
bool operator_subscribe(struct operator_link *link, const char *const *filters,
                        message_handler *handler, void *data, GError **error);
/* Ends the calls to the handlers that have this `data`. */
void operator_forget(struct operator_link *link, void *data);
/* Returns once the broker has taken it. A NULL `body` removes a retained message. */
bool operator_publish(struct operator_link *link, struct publication publication,
                      const json_t *body, GError **error);
/* Fails if the connection has been lost since the last of those calls. */
bool operator_stayed_connected(const struct operator_link *link, GError **error);
/* Runs the loop until `is_done`, which is asked after each turn, or for `patience`, which may be
 * USEC_NEVER. Returns whether it is done. */
bool operator_wait(bool (*is_done)(void *data), void *data, usec patience);
