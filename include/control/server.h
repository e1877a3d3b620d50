/* The control socket: one JSON object a line, each way. */
#pragma once

#include "command/command.h"

#include <systemd/sd-event.h>

struct control;

/* A reply that is owed. Give it exactly once, now or later; the client may have gone by then, and
 * so may the server. A client's next request waits until then, so replies keep their order. */
struct reply;

/* Gets every valid request but `watch`. The command is only lent for the call. */
typedef void control_handler(void *data, const struct command *command, struct reply *reply);

/* Takes the socket that systemd passed, if any. Else it listens at `path`, or with NULL at the
 * default one, replacing a stale socket and failing on a live one. */
struct control *control_create(sd_event *loop, const char *path, control_handler *handler,
                               void *data, GError **error);
/* Until this, clients wait. */
void control_start(struct control *control);
void control_destroy(struct control *control);

/* Steals `fields`, which may be NULL. With a NULL `reply` (a key press), nothing is sent. */
void reply_succeed(struct reply *reply, json_t *fields);
/* The same with one field, whose value is JSON already. */
void reply_succeed_with_text(struct reply *reply, const char *key, const GString *value);
/* With a NULL `reply`, the message is logged. */
void reply_fail(struct reply *reply, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sends {"event": name, ...fields} to the clients that watch. Steals `fields`. */
void control_broadcast(struct control *control, const char *name, json_t *fields);

/* A JSON string for any bytes, such as a file's name; JSON null for NULL. */
json_t *json_text(const char *text);
