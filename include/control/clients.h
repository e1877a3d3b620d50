/* The connections to the control socket, their requests and their replies. */
#pragma once

#include "command/command.h"
#include "command/json_text.h"

#include <systemd/sd-event.h>

#define MAX_CLIENTS 64

struct clients;

/* A reply that is owed. Give it exactly once, now or later; the client may have gone by then, and
 * so may the server. A client's next request waits until then, so replies keep their order. */
struct reply;

/* Gets every valid request but `watch`. The command is only lent for the call. */
typedef void control_handler(void *data, const struct command *command, struct reply *reply);

struct clients *clients_create(sd_event *loop, control_handler *handler, void *data);
void clients_destroy(struct clients *clients);

bool clients_have_room(const struct clients *clients);
/* Takes over `fd`. */
void clients_add(struct clients *clients, int fd);
/* Sends `event` to those that watch. */
void clients_broadcast(struct clients *clients, const json_t *event);

/* Steals `fields`, which may be NULL. With a NULL `reply` (a key press), nothing is sent. */
void reply_succeed(struct reply *reply, json_t *fields);
/* The same with one field, whose value is JSON already. */
void reply_succeed_with_text(struct reply *reply, const char *key, const GString *value);
/* With a NULL `reply`, the message is logged. */
void reply_fail(struct reply *reply, const char *format, ...) G_GNUC_PRINTF(2, 3);
