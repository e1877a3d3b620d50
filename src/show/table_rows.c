#include "show/table_rows.h"

#include "base/data_path.h"
#include "show/table_columns.h"

#include <string.h>

#define DIGITS "0123456789"

struct walk {
    const struct table_spec *spec;
    const struct placeholder_values *values;
    const struct dataset *dataset;
    value_id list, row;
    GArray *columns;
    int name_column, section_column;
    GPtrArray *wanted;     /* for each condition, its values expanded */
    GArray *tested;        /* and its column */
    const char *section;   /* which a spreadsheet may give only on its first row */
    bool has_heading_rows; /* in place of a column of sections */
    GString *joined;
};

static const struct source_column *column_at(const struct walk *walk, int index) {
    return &g_array_index(walk->columns, struct source_column, index);
}

/* A list, as of tags in JSON, lasts until the next call. */
static const char *text_in_file(const struct walk *walk, int index) {
    const struct dataset *dataset = walk->dataset;
    value_id found = value_kind(dataset, walk->row) == VALUE_TEXT ? walk->row : 0;
    int repeat = column_at(walk, index)->repeat;
    value_foreach(dataset, walk->row, cell) {
        if (!found && g_str_equal(value_name(dataset, cell), column_at(walk, index)->header) &&
            repeat-- == 0)
            found = cell;
    }
    if (!found || value_kind(dataset, found) != VALUE_LIST)
        return found ? value_text(dataset, found) : "";
    g_string_truncate(walk->joined, 0);
    value_foreach(dataset, found, item) {
        g_string_append_printf(walk->joined, "%s%s", walk->joined->len ? ", " : "",
                               value_text(dataset, item));
    }
    return index == walk->section_column ? "" : walk->joined->str;
}

/* What variables call this row, the narrowest first. A section or a size picks one of several. */
static char **names_of(const struct walk *walk) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree char *name = g_strdup(text_in_file(walk, MAX(0, walk->name_column)));
    g_autofree char *sized = NULL;
    for (int i = 0; !sized && i < (int)walk->columns->len; i++) {
        if (column_at(walk, i)->is_size && *text_in_file(walk, i))
            sized = g_strjoin(".", name, text_in_file(walk, i), NULL);
    }
    for (const char *own = sized ? sized : name; own; own = own == name ? NULL : name) {
        g_autofree char *in_section = g_strjoin(".", walk->section, own, NULL);
        if (*walk->section)
            g_strv_builder_add(names, in_section);
        g_strv_builder_add(names, own);
    }
    return g_strv_builder_end(names);
}

static const char *override_of(const struct walk *walk, const char *column) {
    struct scope *scope = walk->values->scope;
    if (!scope_has_overrides(scope))
        return NULL;
    const char *source = walk->spec->source, *set = NULL;
    g_auto(GStrv) names = names_of(walk);
    for (char **name = names; *name && !set; name++)
        set = scope_override(scope, source, *name, column);
    bool has_code = walk->name_column > 0 && walk->section_column != 0;
    return set || !has_code ? set : scope_override(scope, source, text_in_file(walk, 0), column);
}

static const char *text_of(const struct walk *walk, int index) {
    const char *set = override_of(walk, column_at(walk, index)->header);
    set = set ? set : override_of(walk, column_at(walk, index)->meaning);
    return set ? set : index == walk->section_column ? walk->section : text_in_file(walk, index);
}

/* A variable can mark a row even if the file has no such column. */
static bool is_marked(const struct walk *walk, enum column_role role, const char *name) {
    int index = table_columns_with_role(walk->columns, role);
    const char *text = index >= 0 ? text_of(walk, index) : override_of(walk, name);
    return text && cell_is_true(text);
}

static bool meets_conditions(const struct walk *walk) {
    for (guint i = 0; i < walk->wanted->len; i++) {
        char **wanted = walk->wanted->pdata[i];
        while (*wanted &&
               !condition_matches(*wanted, text_of(walk, g_array_index(walk->tested, int, i))))
            wanted++;
        if (!*wanted)
            return false;
    }
    return true;
}

/* A row that only opens a section has nothing else. */
static bool has_anything(const struct walk *walk, enum column_role besides) {
    for (int i = 0; i < (int)walk->columns->len; i++) {
        const struct source_column *column = column_at(walk, i);
        if (column->is_shown && column->role != ROLE_SECTION && column->role != besides &&
            column->role < ROLE_SOLD_OUT && *text_in_file(walk, i))
            return true;
    }
    return false;
}

static bool is_heading(const struct walk *walk) {
    return walk->has_heading_rows && !has_anything(walk, ROLE_NAME);
}

/* Moves to the next row of the source. */
static bool advance(struct walk *walk) {
    const struct dataset *dataset = walk->dataset;
    if (!walk->columns)
        return false;
    walk->row =
        walk->row ? value_next(dataset, walk->list, walk->row) : value_first(dataset, walk->list);
    if (!walk->row)
        return false;
    const char *section = walk->section_column >= 0 ? text_in_file(walk, walk->section_column) : "";
    walk->section = *section || dataset_format(dataset) != DATA_CSV ? section : walk->section;
    if (is_heading(walk))
        walk->section = text_in_file(walk, walk->name_column);
    return true;
}

/* Moves to the next row that is shown. */
static bool step(struct walk *walk) {
    while (advance(walk)) {
        if (!is_heading(walk) && has_anything(walk, ROLE_SECTION) && meets_conditions(walk) &&
            !is_marked(walk, ROLE_HIDDEN, "hidden"))
            return true;
    }
    return false;
}

/* A menu that opens with a name alone, such as "Starters", and then gives a price. */
static bool opens_with_heading(struct walk walk) {
    if (dataset_format(walk.dataset) != DATA_CSV || walk.name_column < 0 ||
        walk.section_column >= 0 || table_columns_with_role(walk.columns, ROLE_PRICE) < 0)
        return false;
    walk.row = value_first(walk.dataset, walk.list);
    if (has_anything(&walk, ROLE_NAME))
        return false;
    walk.row = value_next(walk.dataset, walk.list, walk.row);
    return walk.row && has_anything(&walk, ROLE_NAME);
}

static void free_texts(void *texts) {
    g_strfreev(texts);
}

static bool walk_init(struct walk *walk, const struct table_spec *spec,
                      const struct placeholder_values *values, GError **error) {
    *walk =
        (struct walk){.spec = spec,
                      .values = values,
                      .dataset = values->scope ? scope_dataset(values->scope, spec->source) : NULL,
                      .wanted = g_ptr_array_new_with_free_func(free_texts),
                      .tested = g_array_new(FALSE, FALSE, sizeof(int)),
                      .section = "",
                      .joined = g_string_new(NULL)};
    if (!walk->dataset)
        return true;
    const char *dot = strchr(spec->source, '.');
    if (!data_path_list(walk->dataset, dot ? dot + 1 : "", &walk->list))
        return refuse(error, "\"%s\" is no list of rows; name one, as in \"source: %.*s.items\"",
                      spec->source, (int)strcspn(spec->source, "."), spec->source);
    walk->columns = table_columns_find(spec, walk->dataset, walk->list, error);
    if (!walk->columns)
        return false;
    walk->name_column = table_columns_with_role(walk->columns, ROLE_NAME);
    walk->section_column = table_columns_with_role(walk->columns, ROLE_SECTION);
    walk->has_heading_rows = opens_with_heading(*walk);
    for (size_t i = 0; i < spec->where.count; i++) {
        const struct condition *condition = &spec->where.items[i];
        g_autoptr(GStrvBuilder) wanted = g_strv_builder_new();
        for (char **value = condition->values; *value; value++) {
            g_autofree char *expanded = placeholder_expand(*value, values);
            g_strv_builder_add(wanted, expanded);
        }
        g_ptr_array_add(walk->wanted, g_strv_builder_end(wanted));
        int index = table_columns_index(walk->columns, condition->name);
        g_array_append_val(walk->tested, index);
    }
    return true;
}

static void walk_finish(struct walk *walk) {
    g_clear_pointer(&walk->columns, g_array_unref);
    g_ptr_array_unref(walk->wanted);
    g_array_unref(walk->tested);
    g_string_free(walk->joined, TRUE);
}
#define scoped_walk __attribute__((cleanup(walk_finish))) struct walk

static bool is_drawn(const struct source_column *column) {
    return column->is_shown && column->role < ROLE_SOLD_OUT;
}

static bool add_columns(struct table *table, const struct walk *walk, GError **error) {
    for (int i = 0; walk->columns && i < (int)walk->columns->len; i++) {
        const struct source_column *column = column_at(walk, i);
        if (column->is_left_out) {
            g_autofree char *before = table->left_out;
            table->left_out =
                g_strconcat(before ? before : "", before ? ", " : "", column->header, NULL);
        }
        if (!is_drawn(column))
            continue;
        if (table->column_count + 1 + walk->has_heading_rows == TABLE_MAX_COLUMNS)
            return refuse(error, "a table shows at most %d columns; list some under \"columns\"",
                          TABLE_MAX_COLUMNS - 1);
        struct table_column *added = &table->columns[table->column_count++];
        added->role = column->role;
        if (column->role == ROLE_PRICE)
            column_role_of(column->meaning, &added->heading);
        else
            added->heading = g_strdup(column->meaning);
        /* "Price (£)" would say it twice. */
        const char *currency = table->style.texts[TABLE_CURRENCY];
        if (column->role == ROLE_PRICE && currency && strstr(currency, added->heading) &&
            !g_ascii_isalnum(*added->heading))
            *added->heading = '\0';
    }
    if (walk->has_heading_rows)
        table->columns[table->column_count++] = (struct table_column){ROLE_SECTION, g_strdup("")};
    if (walk->columns && walk->name_column >= 0)
        table->columns[table->column_count++] = (struct table_column){ROLE_SOLD_OUT, g_strdup("")};
    return true;
}

/* What its owner typed is never cut, but a feed may hold whole articles. */
static bool add_cell(GPtrArray *cells, const struct walk *walk, const char *text, GError **error) {
    static const char ellipsis[] = "…";
    if (strlen(text) <= TABLE_MAX_CELL) {
        /* A section is one, however its accents are coded. */
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        g_ptr_array_add(cells, g_utf8_normalize(valid, -1, G_NORMALIZE_NFC));
        return true;
    }
    bool is_typed = dataset_format(walk->dataset) == DATA_CSV;
    const char *end = NULL;
    g_utf8_validate_len(text, TABLE_MAX_CELL - sizeof ellipsis, &end);
    g_autofree char *start = g_strdup_printf("%.*s%s", (int)(end - text), text, ellipsis);
    const char *name = text_in_file(walk, MAX(0, walk->name_column)), *name_end = NULL;
    g_utf8_validate_len(name, strnlen(name, 40), &name_end);
    if (is_typed)
        return refuse(error, "the row \"%.*s\" has a cell of more than %d bytes",
                      (int)(name_end - name), name, TABLE_MAX_CELL);
    g_ptr_array_add(cells, g_steal_pointer(&start));
    return true;
}

static bool add_cells(GPtrArray *cells, const struct walk *walk, GError **error) {
    g_autofree char *size = NULL;
    for (int i = 0; i < (int)walk->columns->len; i++) {
        if (column_at(walk, i)->is_size && !size && *text_of(walk, i))
            size = g_strdup_printf(" (%s)", text_of(walk, i));
    }
    for (int i = 0; i < (int)walk->columns->len; i++) {
        g_autofree char *text =
            is_drawn(column_at(walk, i))
                ? g_strconcat(text_of(walk, i), i == walk->name_column ? size : NULL, NULL)
                : NULL;
        if (text && !add_cell(cells, walk, text, error))
            return false;
    }
    return !walk->has_heading_rows || add_cell(cells, walk, walk->section, error);
}

/* The separator of a bare number with one or two decimals, or 0. */
static char decimal_separator(const char *text) {
    const char *rest = text + strspn(text, DIGITS);
    size_t decimals = *rest ? strspn(rest + 1, DIGITS) : 0;
    bool is_decimal = rest > text && decimals > 0 && decimals <= 2 && !rest[1 + decimals];
    return is_decimal && strchr(".,", *rest) ? *rest : '\0';
}

/* A spreadsheet saves 12.00 as 12, which looks odd above £13.50. */
static void pad_whole_prices(const struct table *table) {
    size_t count = table->row_count * table->column_count;
    char separator = 0;
    for (size_t i = 0; i < count && !separator; i++) {
        if (table->columns[i % table->column_count].role == ROLE_PRICE)
            separator = decimal_separator(table->cells[i]);
    }
    for (size_t i = 0; i < count && separator; i++) {
        char *cell = table->cells[i];
        if (table->columns[i % table->column_count].role == ROLE_PRICE && *cell &&
            !cell[strspn(cell, DIGITS)]) {
            table->cells[i] = g_strdup_printf("%s%c00", cell, separator);
            g_free(cell);
        }
    }
}

static bool add_rows(struct table *table, struct walk *walk, GError **error) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    size_t limit = walk->spec->limit > 0 ? (size_t)walk->spec->limit : SIZE_MAX;
    for (; table->row_count < limit && step(walk); table->row_count++) {
        if (table->row_count == TABLE_MAX_ROWS)
            return refuse(error, "a table shows at most %d rows; choose some with where or limit",
                          TABLE_MAX_ROWS);
        if (!add_cells(cells, walk, error))
            return false;
        if (walk->name_column >= 0)
            g_ptr_array_add(cells, g_strdup(is_marked(walk, ROLE_SOLD_OUT, "sold out") ? "1" : ""));
    }
    g_ptr_array_add(cells, NULL);
    table->cells = (char **)g_ptr_array_free(g_steal_pointer(&cells), FALSE);
    return true;
}

struct table *table_fill(const struct table_spec *spec, const struct placeholder_values *values,
                         GError **error) {
    g_autoptr(Table) table = table_create(&spec->style, !spec->is_whole_slide);
    for (int i = 0; i <= TABLE_LAST_LIVE_TEXT; i++) {
        g_autofree char *text = table->style.texts[i];
        table->style.texts[i] = text ? placeholder_expand(text, values) : NULL;
    }
    scoped_walk walk;
    bool filled = walk_init(&walk, spec, values, error) && add_columns(table, &walk, error) &&
                  add_rows(table, &walk, error);
    if (filled && table->style.texts[TABLE_CURRENCY] && *table->style.texts[TABLE_CURRENCY])
        pad_whole_prices(table);
    return filled ? g_steal_pointer(&table) : NULL;
}

static void table_item_finish(void *item) {
    g_strfreev(((struct table_item *)item)->names);
}

GArray *table_items(const struct table_spec *spec, const struct placeholder_values *values) {
    GArray *items = g_array_new(FALSE, FALSE, sizeof(struct table_item));
    g_array_set_clear_func(items, table_item_finish);
    scoped_walk walk;
    bool has_names = walk_init(&walk, spec, values, NULL) && walk.name_column >= 0;
    while (has_names && advance(&walk)) {
        struct table_item item = {names_of(&walk), is_marked(&walk, ROLE_SOLD_OUT, "sold out")};
        g_array_append_val(items, item);
    }
    return items;
}

static bool look_for_content(const struct table_spec *spec,
                             const struct placeholder_values *values) {
    scoped_walk walk;
    if (!walk_init(&walk, spec, values, NULL))
        return true;
    /* "No events today" would be a lie about a calendar that could not be read. */
    return walk.dataset && (spec->style.texts[TABLE_EMPTY] || step(&walk));
}

/* A player asks for each slide, and a folder may have thousands under one table. */
bool table_has_content(const struct table_spec *spec, const struct placeholder_values *values) {
    int64_t period = table_uses_clock(spec) ? values->wall_time / USEC_PER_SEC : 0;
    bool has_content = false;
    if (!scope_recall(values->scope, spec->serial, period, &has_content)) {
        has_content = look_for_content(spec, values);
        scope_remember(values->scope, spec->serial, period, has_content);
    }
    return has_content;
}

bool table_uses_clock(const struct table_spec *spec) {
    for (size_t i = 0; spec && i < spec->where.count; i++) {
        for (char **value = spec->where.items[i].values; *value; value++) {
            if (placeholder_next_change(*value, 0) != USEC_NEVER)
                return true;
        }
    }
    return false;
}
