#include "web/page_files.h"

#include "build_config.h"

#include <fcntl.h>
#include <string.h>

static const char *const types[][2] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".json", "application/json"},
    {".webmanifest", "application/manifest+json"},
    {".svg", "image/svg+xml"},
    {".png", "image/png"},
};

static char *path_of(const char *name) {
    const char *build = g_getenv("SWELTER_BUILD");
    return g_build_filename(build && *build ? build : SWELTER_DATA_DIR, "web", name, NULL);
}

static const char *type_of(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(name, types[i][0]))
            return types[i][1];
    return NULL;
}

void page_files_serve(struct web_exchange *exchange, char *const *segments) {
    g_autofree char *name = *segments ? g_strjoinv("/", (char **)segments) : g_strdup("index.html");
    g_autofree char *path = path_of(name);
    int fd = type_of(name) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        exchange_fail(exchange, 404, "not_found", "There is no such page.");
    else
        exchange_reply_file(exchange, type_of(name), fd);
}

static void get_description(struct web_exchange *exchange) {
    json_t *merged = json_object();
    const char *const parts[] = {"api/manage.json", "api/content.json", "api/core.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *path = path_of(parts[i]);
        json_auto_t *part = json_load_file(path, 0, NULL);
        if (json_object_update_recursive(merged, part) != 0)
            exchange_fail(exchange, 404, "not_found", "%s is not installed.", parts[i]);
    }
    json_object_set_new(json_object_get(merged, "info"), "version", json_string(SWELTER_VERSION));
    exchange_reply_json(exchange, 200, merged);
}

const struct web_route description_routes[] = {
    {"GET", "/api/openapi.json", ROLE_ANYONE, .handle = get_description},
    {0},
};
