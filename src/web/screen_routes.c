#include "web/screen_routes.h"

#include "web/content/live_show.h"

#include <pthread.h>
#include <string.h>

#define DEFAULT_WIDTH 640
#define MIN_WIDTH 16
#define MAX_WIDTH 3840

/* The daemon refuses more than two at once, and one is left for others. */
static pthread_mutex_t taking_picture = PTHREAD_MUTEX_INITIALIZER;

/* Those of the `fields` that `from` has, and that are not null. */
static json_t *copy_fields(json_t *to, json_t *from, const char *const *fields) {
    for (; *fields; fields++) {
        json_t *value = json_object_get(from, *fields);
        if (value && !json_is_null(value))
            json_object_set(to, *fields, value);
    }
    return to;
}

#define FIELDS(...) ((const char *[]){__VA_ARGS__, NULL})

static json_t *request_for(const char *verb) {
    return json_pack("{s:s}", "command", verb);
}

static void add_output(json_t *screen, json_t *output) {
    copy_fields(screen, output, FIELDS("power", "width", "height", "rotate"));
    json_array_extend(json_object_get(screen, "notes"), json_object_get(output, "notes"));
}

static void get_screen(struct web_exchange *exchange) {
    json_auto_t *status =
        daemon_client_ask(exchange_site(exchange)->daemon, request_for("status"), NULL);
    g_autofree char *name = g_utf8_make_valid(g_get_host_name(), -1);
    json_t *screen = json_pack(
        "{s:b, s:s, s:n, s:b, s:b, s:i, s:i, s:i, s:n, s:n, s:[], s:{s:i, s:i, s:i, s:n}, s:[], "
        "s:[]}",
        "running", status != NULL, "name", name, "slide", "paused", false, "power", false, "width",
        0, "height", 0, "rotate", 0, "waiting", "alert", "zones", "maps", "total", 0, "ready", 0,
        "failed", 0, "working", "problems", "notes");
    copy_fields(
        screen, status,
        FIELDS("slide", "paused", "waiting", "alert", "zones", "maps", "problems", "notes"));
    add_output(screen, json_array_get(json_object_get(status, "outputs"), 0));
    exchange_reply_json(exchange, 200, screen);
}

static void get_picture(struct web_exchange *exchange) {
    int64_t width = DEFAULT_WIDTH;
    if (!exchange_get_query_number(exchange, "width", MIN_WIDTH, MAX_WIDTH, &width))
        return;
    pthread_mutex_lock(&taking_picture);
    json_auto_t *reply = exchange_ask_daemon(
        exchange, json_pack("{s:s, s:i}", "command", "screenshot", "width", (int)width));
    pthread_mutex_unlock(&taking_picture);
    const char *encoded = json_string_value(json_object_get(reply, "png"));
    if (!encoded)
        return;
    gsize size = 0;
    guchar *png = g_base64_decode(encoded, &size);
    exchange_reply_bytes(exchange, "image/png", g_bytes_new_take(png, size));
}

/* The daemon checks the fields, and `describe` replies if it agreed. */
static void relay(struct web_exchange *exchange, json_t *request, const char *const *fields,
                  void (*describe)(struct web_exchange *exchange)) {
    copy_fields(request, exchange_json(exchange), fields);
    json_auto_t *reply = exchange_ask_daemon(exchange, request);
    if (reply)
        describe(exchange);
}

static void post_command(struct web_exchange *exchange) {
    const char *verb = NULL;
    if (!exchange_get_text(exchange, "command", true, &verb))
        return;
    if (g_strv_contains(FIELDS("next", "previous", "pause", "resume", "goto", "power"), verb))
        relay(exchange, request_for(verb), FIELDS("zone", "slide", "state"), get_screen);
    else
        exchange_fail(exchange, 400, "bad_request",
                      "\"command\" must be next, previous, pause, resume, goto or power.");
}

static int compare_names(const void *first, const void *second) {
    return g_utf8_collate(*(const char *const *)first, *(const char *const *)second);
}

/* One that was set for good to the config's own value is as good as not set. */
static bool is_set(json_t *status, const struct live_show *live, const char *name) {
    return json_object_get(json_object_get(status, "overridden"), name) ||
           json_object_get(json_object_get(status, "ends"), name) || !live ||
           !g_hash_table_contains(live->show->variables, name);
}

static void get_variables(struct web_exchange *exchange) {
    json_auto_t *status = exchange_ask_daemon(exchange, request_for("status"));
    if (!status)
        return;
    g_autoptr(LiveShow) live = live_show_load(exchange_site(exchange), NULL);
    json_t *values = json_object_get(status, "variables");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at))
        g_ptr_array_add(names, (char *)json_object_iter_key(at));
    g_ptr_array_sort(names, compare_names);
    json_t *list = json_array();
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        json_array_append_new(
            list, json_pack("{s:s, s:O, s:b, s:O?}", "name", name, "value",
                            json_object_get(values, name), "is_set", is_set(status, live, name),
                            "ends", json_object_get(json_object_get(status, "ends"), name)));
    }
    exchange_reply_json(exchange, 200, json_pack("{s:o}", "variables", list));
}

static void put_variable(struct web_exchange *exchange) {
    const char *value = NULL;
    if (exchange_get_text(exchange, "value", true, &value))
        relay(exchange,
              json_pack("{s:s, s:{s:s}}", "command", "set", "variables",
                        exchange_parameter(exchange, "name"), value),
              FIELDS("seconds", "until"), get_variables);
}

static void delete_variable(struct web_exchange *exchange) {
    relay(exchange,
          json_pack("{s:s, s:s}", "command", "unset", "name", exchange_parameter(exchange, "name")),
          FIELDS(NULL), get_variables);
}

static void put_alert(struct web_exchange *exchange) {
    const char *text = NULL;
    if (exchange_get_text(exchange, "text", true, &text))
        relay(exchange, request_for("alert"), FIELDS("text", "seconds"), get_screen);
}

static void delete_alert(struct web_exchange *exchange) {
    relay(exchange, request_for("dismiss"), FIELDS(NULL), get_screen);
}

const struct web_route screen_routes[] = {
    {"GET", "/api/screen", ROLE_STAFF, .handle = get_screen},
    {"GET", "/api/screen/picture", ROLE_STAFF, .handle = get_picture},
    {"POST", "/api/screen/command", ROLE_STAFF, .handle = post_command},
    {"GET", "/api/variables", ROLE_STAFF, .handle = get_variables},
    {"PUT", "/api/variables/{name}", ROLE_STAFF, .handle = put_variable},
    {"DELETE", "/api/variables/{name}", ROLE_STAFF, .handle = delete_variable},
    {"PUT", "/api/alert", ROLE_STAFF, .handle = put_alert},
    {"DELETE", "/api/alert", ROLE_STAFF, .handle = delete_alert},
    {0},
};
