/* Requests to the daemon, from any thread. Each has a connection of its own, so a restart of the
 * daemon costs only those that were under way. */
#pragma once

#include <glib.h>
#include <jansson.h>

struct daemon_client;

struct daemon_client *daemon_client_create(const char *socket_path);
void daemon_client_destroy(struct daemon_client *client);
const char *daemon_client_path(const struct daemon_client *client);

/* Takes over `request`, and returns the reply if it is `ok`. The error is ERROR_PASSING if the
 * daemon is not running or does not answer, and ERROR_LASTING, with its words, if it refused. */
json_t *daemon_client_ask(struct daemon_client *client, json_t *request, GError **error);
