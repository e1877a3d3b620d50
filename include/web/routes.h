/* The API is made of parts, each a table of routes. Every connection has a thread of its own, so a
 * handler may block, and must lock what it shares. */
#pragma once

#include "web/exchange.h"
#include "web/role.h"

/* The login, the role and the CSRF token are checked before any of the functions is called. */
struct web_route {
    const char *method;
    const char *pattern; /* as in the OpenAPI description: "/api/people/{name}" */
    enum role role;      /* the least that may use it */
    /* Called once the whole body has come. It must reply. */
    void (*handle)(struct web_exchange *exchange);

    /* Only for a body that is streamed; any other is a JSON object. `begin` is called before the
     * first byte and `receive` for each piece. If either replies, nothing more is called. What must
     * be undone when the upload is dropped goes in exchange_set_data(). */
    void (*begin)(struct web_exchange *exchange);
    void (*receive)(struct web_exchange *exchange, const void *bytes, size_t size);

    size_t json_limit; /* in bytes; 0 is 64 KiB */
};

struct web_part {
    const struct web_route *routes; /* ended by one with no method */
    /* Both optional. What `start` returns is exchange_part(). `stop` follows the last request. */
    void *(*start)(const struct web_site *site);
    void (*stop)(void *part);
};
