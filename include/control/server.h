/* The control socket: one JSON object a line, each way. */
#pragma once

#include "control/clients.h"

struct control;

/* Takes the socket that systemd passed, if any. Else it listens at `path`, or with NULL at the
 * default one, replacing a stale socket and failing on a live one. */
struct control *control_create(sd_event *loop, const char *path, control_handler *handler,
                               void *data, GError **error);
/* Until this, clients wait. */
void control_start(struct control *control);
void control_destroy(struct control *control);

/* Sends {"event": name, ...fields} to the clients that watch. Steals `fields`. */
void control_broadcast(struct control *control, const char *name, json_t *fields);
