/* HTTP, with a thread for each connection: guards each request, and hands it to its route. */
#pragma once

#include "web/access.h"

struct http_server;

/* All of it outlives the server. */
struct http_settings {
    const struct web_site *site;
    struct access *access;
    int listener;
    char *const *hosts;            /* the names that it answers to */
    const char *certificate, *key; /* in PEM, or NULL */
};

/* Takes over the listener. */
struct http_server *http_server_start(const struct http_settings *settings, GError **error);
/* Ends the connections that are late. Call it every second or so. */
void http_server_tend(struct http_server *server);
void http_server_stop(struct http_server *server);
