#include "fetch/route.h"

#include "base/problem.h"

#define MAX_REDIRECTS 5
/* As a browser takes an address: spaces and other letters than ASCII's are encoded. */
#define AS_TYPED (CURLU_URLENCODE | CURLU_ALLOW_SPACE | CURLU_NON_SUPPORT_SCHEME)

static char *part_of(CURLU *url, CURLUPart which) {
    char *part = NULL;
    curl_url_get(url, which, &part, CURLU_DEFAULT_PORT);
    char *copy = g_strdup(part);
    curl_free(part);
    return copy;
}

/* NULL for any scheme but http and https. */
static char *origin_of(CURLU *url) {
    g_autofree char *scheme = part_of(url, CURLUPART_SCHEME);
    g_autofree char *host = part_of(url, CURLUPART_HOST);
    g_autofree char *port = part_of(url, CURLUPART_PORT);
    if (!scheme || !host || !port || !(g_str_equal(scheme, "http") || g_str_equal(scheme, "https")))
        return NULL;
    g_autofree char *folded = g_ascii_strdown(host, -1);
    return g_strdup_printf("%s://%s:%s", scheme, folded, port);
}

bool route_start(struct route *route, const char *url, GError **error) {
    *route = (struct route){.url = curl_url()};
    CURLUcode result = curl_url_set(route->url, CURLUPART_URL, url, AS_TYPED);
    if (result != CURLUE_OK)
        return refuse(error, "the url is not valid: %s", curl_url_strerror(result));
    route->origin = origin_of(route->url);
    if (!route->origin)
        return refuse(error, "the url is not http or https");
    return true;
}

bool route_follow(struct route *route, const char *location, GError **error) {
    if (++route->redirects > MAX_REDIRECTS)
        return refuse(error, "it redirects more than %d times", MAX_REDIRECTS);
    g_autofree char *user = part_of(route->url, CURLUPART_USER);
    g_autofree char *password = part_of(route->url, CURLUPART_PASSWORD);
    CURLUcode result = curl_url_set(route->url, CURLUPART_URL, location, AS_TYPED);
    g_autofree char *origin = result == CURLUE_OK ? origin_of(route->url) : NULL;
    if (!origin)
        return refuse(error, "it redirects to something that is no http or https address");
    if (g_str_has_prefix(route->origin, "https:") && !g_str_has_prefix(origin, "https:"))
        return refuse(error, "it redirects from https to %s, which is not secure", origin);
    bool stays = g_str_equal(origin, route->origin);
    if (user) {
        curl_url_set(route->url, CURLUPART_USER, stays ? user : NULL, 0);
        curl_url_set(route->url, CURLUPART_PASSWORD, stays ? password : NULL, 0);
    }
    route->has_left = route->has_left || !stays;
    g_free(route->origin);
    route->origin = g_steal_pointer(&origin);
    return true;
}

void route_finish(struct route *route) {
    curl_url_cleanup(route->url);
    g_free(route->origin);
}
