#include "show/source_check.h"

#include "show/table_rows.h"

struct trial {
    struct placeholder_values now, before;
    GHashTable *tried;
    GError *error;
};

static struct scope *scope_of(const struct show *show, const struct source_spec *source,
                              struct dataset *content) {
    g_autoptr(GHashTable) datasets = datasets_create();
    g_hash_table_insert(datasets, name_fold(source->name), content ? dataset_ref(content) : NULL);
    return scope_create(show->variables, datasets);
}

static void try_table(void *data, struct show_item item) {
    struct trial *trial = data;
    const struct table_spec *spec = item.overlay ? item.overlay->table : NULL;
    if (!spec || trial->error || !scope_has_source(trial->now.scope, spec->source) ||
        !g_hash_table_add(trial->tried, (void *)spec))
        return;
    g_autoptr(Table) table = table_fill(spec, &trial->now, &trial->error);
    g_autoptr(Table) earlier = table ? NULL : table_fill(spec, &trial->before, NULL);
    if (!earlier)
        g_clear_error(&trial->error);
}

bool source_suits_tables(const struct show *show, const struct source_spec *source,
                         struct dataset *content, struct dataset *before, GError **error) {
    g_autoptr(Scope) scope = scope_of(show, source, content);
    g_autoptr(Scope) earlier = scope_of(show, source, before);
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    struct trial trial = {.now = {.scope = scope, .wall_time = clock_wall()},
                          .before = {.scope = earlier, .wall_time = clock_wall()},
                          .tried = tried};
    show_visit(show, try_table, &trial);
    if (trial.error)
        g_propagate_error(error, trial.error);
    return !trial.error;
}

static bool has_role(const struct dataset *dataset, value_id row) {
    value_foreach(dataset, row, cell) {
        if (column_role_of(value_name(dataset, cell), NULL) != ROLE_PLAIN)
            return true;
    }
    return false;
}

bool source_keeps_header(const struct dataset *content, const struct dataset *before,
                         GError **error) {
    value_id old_row = before ? value_first(before, VALUE_ROOT) : 0;
    value_id row = value_first(content, VALUE_ROOT);
    if (!old_row || dataset_format(before) != DATA_CSV || dataset_format(content) != DATA_CSV)
        return true;
    bool is_cut =
        !row && !g_str_equal(value_key(content, VALUE_ROOT), value_key(before, VALUE_ROOT));
    if (!is_cut && (!row || !has_role(before, old_row) || has_role(content, row)))
        return true;
    return refuse(error, "row 1: its header is %s; if that is meant, run `swelterctl reload`",
                  is_cut ? "cut short, so the file may be half-written" : "gone");
}
