#include "web/router.h"

#include "web/content/routes.h"
#include "web/login_routes.h"
#include "web/manage/routes.h"
#include "web/page_files.h"
#include "web/people_routes.h"
#include "web/screen_routes.h"
#include "web/url.h"

#include <stdio.h>

static const struct web_part *const parts[] = {
    &(const struct web_part){.routes = login_routes},
    &(const struct web_part){.routes = people_routes},
    &(const struct web_part){.routes = screen_routes},
    &(const struct web_part){.routes = description_routes},
    &content_part,
    &manage_part,
};

struct router {
    void *states[G_N_ELEMENTS(parts)];
};

struct router *router_create(const struct web_site *site, struct access *access) {
    struct router *router = g_new0(struct router, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i]->start)
            router->states[i] = parts[i]->start(site);
        else if (parts[i]->routes == login_routes || parts[i]->routes == people_routes)
            router->states[i] = access;
    return router;
}

void router_destroy(struct router *router) {
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i]->stop)
            parts[i]->stop(router->states[i]);
    g_free(router);
}

const struct web_route *router_find(const struct router *router, struct web_exchange *exchange,
                                    const char *method) {
    g_autoptr(GString) allowed = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        for (const struct web_route *route = parts[i]->routes; route->method; route++) {
            if (!url_matches(route->pattern, exchange->segments))
                continue;
            if (g_str_equal(route->method, method)) {
                exchange->part = router->states[i];
                exchange->pattern = route->pattern;
                return route;
            }
            g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
        }
    }
    if (allowed->len == 0) {
        exchange_fail(exchange, 404, "not_found", "There is no such route. See /api/openapi.json.");
        return NULL;
    }
    exchange_add_header(exchange, "Allow", allowed->str);
    exchange_fail(exchange, 405, "wrong_method", "This route takes %s.", allowed->str);
    return NULL;
}

void router_print(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        for (const struct web_route *route = parts[i]->routes; route->method; route++)
            printf("%s %s %s\n", route->method, route->pattern, role_name(route->role));
}
