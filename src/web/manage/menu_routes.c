#include "web/manage/menu_routes.h"

#include "web/manage/error.h"
#include "web/manage/menu.h"
#include "web/manage/sold_out.h"

static const char *const role_names[] = {
    [ROLE_PLAIN] = "plain",       [ROLE_SECTION] = "section",
    [ROLE_NAME] = "name",         [ROLE_DESCRIPTION] = "description",
    [ROLE_PRICE] = "price",       [ROLE_TAGS] = "tags",
    [ROLE_SOLD_OUT] = "sold_out", [ROLE_HIDDEN] = "hidden",
};

static json_t *describe_source(const struct source_spec *source) {
    g_autofree char *id = menu_id(source);
    g_autofree char *name = menu_name(source);
    const char *why_not = menu_why_not(source);
    return json_pack("{s:s, s:s, s:b, s:s?}", "id", id, "name", name, "writable", !why_not,
                     "why_not", why_not);
}

static json_t *describe(const struct menu *menu, const json_t *status) {
    json_t *columns = json_array(), *rows = json_copy(menu->grid);
    json_array_remove(rows, 0);
    for (guint i = 0; i < menu->roles->len; i++)
        json_array_append_new(
            columns, json_pack("{s:s, s:s}", "name", grid_cell(menu->grid, 0, i), "role",
                               role_names[g_array_index(menu->roles, enum column_role, i)]));
    json_t *described = describe_source(menu->source);
    json_object_update_new(described,
                           json_pack("{s:s, s:o, s:o, s:o, s:s?}", "version", menu->version,
                                     "columns", columns, "rows", rows, "sold_out_today",
                                     sold_out_rows(menu, json_object_get(status, "variables")),
                                     "error", menu->problem));
    return described;
}

void menus_get_all(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    g_autoptr(LiveShow) live = live_show_load(exchange_site(exchange), &error);
    g_autoptr(GPtrArray) sources = live ? menu_list(live) : NULL;
    json_auto_t *tables = json_array();
    for (guint i = 0; sources && i < sources->len; i++)
        json_array_append_new(tables, describe_source(sources->pdata[i]));
    manage_reply(exchange, live ? json_pack("{s:O}", "tables", tables) : NULL, error);
}

static struct menu *open_asked(struct web_exchange *exchange, struct live_show **live,
                               GError **error) {
    *live = live_show_load(exchange_site(exchange), error);
    return *live ? menu_open(*live, exchange_parameter(exchange, "id"), error) : NULL;
}

void menus_get(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    g_autoptr(LiveShow) live = NULL;
    g_autoptr(Menu) menu = open_asked(exchange, &live, &error);
    manage_reply(exchange, menu ? describe(menu, live->status) : NULL, error);
}

void menus_put(struct web_exchange *exchange) {
    const json_t *body = exchange_json(exchange);
    const char *version = NULL;
    if (!exchange_get_text(exchange, "version", true, &version))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(LiveShow) live = NULL;
    json_auto_t *grid =
        grid_from_request(json_object_get(body, "columns"), json_object_get(body, "rows"), &error);
    g_autoptr(Menu) menu = grid ? open_asked(exchange, &live, &error) : NULL;
    bool saved = menu && menu_save(menu, grid, version, &error);
    manage_reply(exchange, saved ? describe(menu, live->status) : NULL, error);
}

void menus_put_sold_out(struct web_exchange *exchange) {
    const json_t *state = json_object_get(exchange_json(exchange), "sold_out");
    const char *name = NULL;
    if (!exchange_get_text(exchange, "name", true, &name))
        return;
    if (!json_is_boolean(state)) {
        exchange_fail(exchange, 400, "bad_request", "\"sold_out\" must be true or false.");
        return;
    }
    const json_t *given = json_object_get(exchange_json(exchange), "row");
    int64_t row = json_is_integer(given) ? json_integer_value(given) : -1;
    if (given && row < 0) {
        exchange_fail(exchange, 400, "bad_request", "\"row\" must be an index, counted from 0.");
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(LiveShow) live = NULL;
    g_autoptr(Menu) menu = open_asked(exchange, &live, &error);
    json_t *request = menu ? sold_out_request(menu, name, row, json_is_true(state), &error) : NULL;
    if (!request) {
        manage_reply(exchange, NULL, error);
        return;
    }
    json_auto_t *done = exchange_ask_daemon(exchange, request);
    json_auto_t *status =
        done ? exchange_ask_daemon(exchange, json_pack("{s:s}", "command", "status")) : NULL;
    if (status)
        exchange_reply_json(exchange, 200, describe(menu, status));
}
