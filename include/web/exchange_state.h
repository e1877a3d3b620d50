/* The inside of an exchange, for the server and for the routes about logins. */
#pragma once

#include "web/role.h"

#include <glib.h>
#include <jansson.h>
#include <microhttpd.h>

struct web_site;

struct web_exchange {
    struct MHD_Connection *connection;
    const struct web_site *site;
    const char *address; /* the client's */
    bool has_tls;
    GStrv segments;
    GHashTable *query;
    int64_t length;

    struct identity identity;
    const char *pattern;
    void *part;
    json_t *json;
    void *data;
    GDestroyNotify destroy;

    unsigned status; /* 0 until there is a reply */
    struct MHD_Response *response;
    GPtrArray *headers; /* names and values in turn */
};

/* Replies 400 if the path or the query is malformed. */
struct web_exchange *exchange_create(struct MHD_Connection *connection, const char *path);
void exchange_destroy(struct web_exchange *exchange);
bool exchange_is_for_api(const struct web_exchange *exchange);
/* Adds the headers that every reply has, and hands it to the library. */
enum MHD_Result exchange_send(struct web_exchange *exchange);

/* A copy of the session's secret, or NULL. */
char *exchange_session_cookie(const struct web_exchange *exchange);
/* No seconds remove it. */
void exchange_set_session_cookie(struct web_exchange *exchange, const char *secret, int seconds);
