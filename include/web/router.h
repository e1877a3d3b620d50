/* All the parts of the API, and the route that a request means. */
#pragma once

#include "web/access.h"
#include "web/routes.h"

struct router;

/* Starts the parts. */
struct router *router_create(const struct web_site *site, struct access *access);
void router_destroy(struct router *router);

/* Gives the exchange its part and pattern; or replies 404 or 405, and returns NULL. */
const struct web_route *router_find(const struct router *router, struct web_exchange *exchange,
                                    const char *method);
/* A line for each route: its method, pattern and role. */
void router_print(void);
