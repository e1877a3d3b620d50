/* The addresses that one fetch goes through, and which of them may have its secrets. Any part of a
 * URL but its origin may be a secret, so messages hold no other. */
#pragma once

#include <curl/curl.h>
#include <glib.h>
#include <stdbool.h>

struct route {
    CURLU *url;   /* to ask next */
    char *origin; /* of `url`, as "https://host:443" */
    int redirects;
    bool has_left; /* the first origin, even if it has since come back */
};

/* Finish it even if this fails. */
bool route_start(struct route *route, const char *url, GError **error);
bool route_follow(struct route *route, const char *location, GError **error);
void route_finish(struct route *route);
