#include "web/manage/sold_out.h"

#include "base/placeholder.h"
#include "parse/cell.h"
#include "show/table_rows.h"
#include "web/manage/error.h"

/* After the late places have closed, and before the early ones open. */
#define END_OF_DAY "04:00"
#define COLUMN "sold out"

static const struct table_item *item_at(const GArray *items, size_t row) {
    return &g_array_index(items, struct table_item, row);
}

/* The daemon's, as they would be once `unset` is, which may be NULL. */
static GHashTable *variables_of(const struct menu *menu, json_t *variables, const char *unset) {
    GHashTable *values = variables_create();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(variables, name, value) {
        const char *text = g_strcmp0(name, unset) == 0
                               ? g_hash_table_lookup(menu->live->show->variables, name)
                               : json_string_value(value);
        if (text)
            g_hash_table_insert(values, g_strdup(name), g_strdup(text));
    }
    return values;
}

json_t *sold_out_rows(const struct menu *menu, json_t *variables) {
    g_autoptr(GHashTable) values = variables_of(menu, variables, NULL);
    g_autoptr(GArray) items = menu_items(menu, values);
    json_t *rows = json_array();
    for (guint i = 0; i < items->len; i++) {
        if (item_at(items, i)->is_sold_out)
            json_array_append_new(rows, json_integer(i));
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

static bool goes_by(const struct table_item *item, const char *name) {
    g_autofree char *wanted = name_fold(name);
    for (char **own = item->names; *own; own++) {
        g_autofree char *key = name_fold(*own);
        if (g_str_equal(key, wanted))
            return true;
    }
    return false;
}

static bool is_shared(const GArray *items, size_t row, const char *name) {
    for (guint i = 0; i < items->len; i++) {
        if (i != row && goes_by(item_at(items, i), name))
            return true;
    }
    return false;
}

/* The widest name that is the row's alone, unless a narrower one is set and would outrank it. */
static const char *name_for_row(const struct menu *menu, const GArray *items, size_t row,
                                const json_t *variables) {
    char **names = item_at(items, row)->names;
    const char *chosen = *names;
    for (; *names; names++) {
        if (is_shared(items, row, *names))
            continue;
        chosen = *names;
        g_autofree char *variable = variable_for(menu, chosen, NULL);
        if (variable && json_object_get(variables, variable))
            break;
    }
    return chosen;
}

json_t *sold_out_request(const struct menu *menu, const char *item, int64_t row, bool is_sold_out,
                         GError **error) {
    int column = menu_column(menu, ROLE_NAME);
    if (column < 0) {
        (void)manage_refuse(error, MANAGE_NOT_A_MENU, "Only a menu's items can be sold out.");
        return NULL;
    }
    g_autofree char *wanted = cell_trimmed(item);
    g_autoptr(GArray) items = menu_items(menu, NULL);
    g_autoptr(GArray) meant = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; *wanted && i < items->len; i++) {
        if ((row < 0 || row == i) && g_strcmp0(grid_cell(menu->grid, i + 1, column), wanted) == 0)
            g_array_append_val(meant, i);
    }
    if (meant->len == 0) {
        (void)content_refuse(error, CONTENT_NOT_FOUND, "The saved menu has no such item.");
        return NULL;
    }
    json_t *variables = json_object_get(menu->live->status, "variables");
    g_autofree char *name = variable_for(
        menu,
        meant->len > 1 ? wanted
                       : name_for_row(menu, items, g_array_index(meant, guint, 0), variables),
        error);
    if (!name)
        return NULL;
    g_autoptr(GHashTable) others = variables_of(menu, variables, name);
    g_autoptr(GArray) without = menu_items(menu, others);
    bool stays_marked = false;
    for (guint i = 0; i < meant->len; i++)
        stays_marked |= item_at(without, g_array_index(meant, guint, i))->is_sold_out;
    if (!is_sold_out && !stays_marked)
        return json_pack("{s:s, s:s}", "command", "unset", "name", name);
    return json_pack("{s:s, s:{s:s}, s:s}", "command", "set", "variables", name,
                     is_sold_out ? "yes" : "no", "until", END_OF_DAY);
}
