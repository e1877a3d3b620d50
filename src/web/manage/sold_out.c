#include "web/manage/sold_out.h"

#include "base/placeholder.h"
#include "parse/cell.h"
#include "web/manage/error.h"

/* After the late places have closed, and before the early ones open. */
#define END_OF_DAY "04:00"
#define COLUMN "sold out"

static struct scope *scope_of(const struct menu *menu, GHashTable *variables) {
    g_autoptr(GHashTable) datasets = datasets_create();
    g_hash_table_insert(datasets, name_fold(menu->source->name), NULL);
    return scope_create(variables, datasets);
}

static bool is_marked(const struct menu *menu, struct scope *scope, size_t row) {
    const char *source = menu->source->name;
    const char *item = grid_cell(menu->grid, row, menu_column(menu, ROLE_NAME));
    int column = menu_column(menu, ROLE_SOLD_OUT);
    const char *text =
        column >= 0 ? scope_override(scope, source, item, grid_cell(menu->grid, 0, column)) : NULL;
    text = text ? text : scope_override(scope, source, item, COLUMN);
    text = text || column < 0 ? text : grid_cell(menu->grid, row, column);
    return text && cell_is_true(text);
}

json_t *sold_out_rows(const struct menu *menu, json_t *variables) {
    g_autoptr(GHashTable) values = variables_create();
    const char *name = NULL;
    json_t *value = NULL, *rows = json_array();
    json_object_foreach(variables, name, value) {
        g_hash_table_insert(values, g_strdup(name), g_strdup(json_string_value(value)));
    }
    g_autoptr(Scope) scope = scope_of(menu, values);
    for (size_t i = 1; menu_column(menu, ROLE_NAME) >= 0 && i < json_array_size(menu->grid); i++) {
        if (is_marked(menu, scope, i))
            json_array_append_new(rows, json_integer((json_int_t)i - 1));
    }
    return rows;
}

/* Only letters and digits count in it, so a name that cannot be used as typed loses the rest. */
static char *variable_for(const struct menu *menu, const char *item, GError **error) {
    g_autofree char *name = g_strjoin(".", menu->source->name, item, COLUMN, NULL);
    if (variable_check_name(name, NULL))
        return g_steal_pointer(&name);
    g_autofree char *source = name_fold(menu->source->name);
    g_autofree char *cell = g_strconcat(item, COLUMN, NULL);
    g_autofree char *key = name_fold(cell);
    g_autofree char *folded =
        g_strdup_printf("%s.%.*s." COLUMN, source, (int)(strlen(key) - strlen("soldout")), key);
    if (variable_check_name(folded, NULL))
        return g_steal_pointer(&folded);
    (void)manage_refuse(error, MANAGE_BAD_TABLE,
                        "This name is too long to be marked for today. Shorten it, or mark it in a "
                        "column named \"Sold out\".");
    return NULL;
}

json_t *sold_out_request(const struct menu *menu, const char *item, bool is_sold_out,
                         GError **error) {
    int column = menu_column(menu, ROLE_NAME);
    if (column < 0) {
        (void)manage_refuse(error, MANAGE_NOT_A_MENU, "Only a menu's items can be sold out.");
        return NULL;
    }
    g_autofree char *wanted = cell_trimmed(item);
    g_autoptr(Scope) configured = scope_of(menu, menu->live->show->variables);
    bool is_there = false, stays_marked = false;
    for (size_t i = 1; *wanted && i < json_array_size(menu->grid); i++) {
        bool is_it = g_str_equal(grid_cell(menu->grid, i, column), wanted);
        is_there |= is_it;
        stays_marked |= is_it && is_marked(menu, configured, i);
    }
    if (!is_there) {
        (void)content_refuse(error, CONTENT_NOT_FOUND, "The saved menu has no such item.");
        return NULL;
    }
    g_autofree char *name = variable_for(menu, wanted, error);
    if (!name)
        return NULL;
    if (!is_sold_out && !stays_marked)
        return json_pack("{s:s, s:s}", "command", "unset", "name", name);
    return json_pack("{s:s, s:{s:s}, s:s}", "command", "set", "variables", name,
                     is_sold_out ? "yes" : "no", "until", END_OF_DAY);
}
