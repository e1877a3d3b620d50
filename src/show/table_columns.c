#include "show/table_columns.h"

/* The records of a JSON file need not all have the same fields. */
#define ROWS_TO_LOOK_AT 50
#define MAX_SOURCE_COLUMNS 256

static struct source_column *column_at(const GArray *columns, int index) {
    return &g_array_index(columns, struct source_column, index);
}

static int index_of_key(const GArray *columns, const char *name) {
    g_autofree char *key = name_fold(name);
    for (int i = 0; i < (int)columns->len; i++) {
        if (g_str_equal(column_at(columns, i)->key, key))
            return i;
    }
    return -1;
}

int table_columns_index(const GArray *columns, const char *name) {
    g_autofree char *key = name_fold(name);
    int found = index_of_key(columns, name);
    for (int i = 0; found < 0 && i < (int)columns->len; i++) {
        g_autofree char *meaning = name_fold(column_at(columns, i)->meaning);
        found = g_str_equal(meaning, key) ? i : -1;
    }
    return found;
}

int table_columns_with_role(const GArray *columns, enum column_role role) {
    for (int i = 0; i < (int)columns->len; i++) {
        if (column_at(columns, i)->role == role && column_at(columns, i)->is_shown)
            return i;
    }
    return -1;
}

static int count_header(const GArray *columns, const char *header) {
    int count = 0;
    for (int i = 0; i < (int)columns->len; i++)
        count += g_str_equal(column_at(columns, i)->header, header);
    return count;
}

static GArray *gather(const struct dataset *dataset, value_id list) {
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(struct source_column));
    int rows = 0;
    value_foreach(dataset, list, row) {
        value_foreach(dataset, row, cell) {
            const char *header = value_name(dataset, cell);
            struct source_column column = {.header = header,
                                           .key = value_key(dataset, cell),
                                           .meaning = header,
                                           .repeat = count_header(columns, header)};
            if (value_kind(dataset, cell) != VALUE_RECORD && columns->len < MAX_SOURCE_COLUMNS &&
                (column.repeat == 0 || dataset_format(dataset) == DATA_CSV))
                g_array_append_val(columns, column);
        }
        if (++rows == ROWS_TO_LOOK_AT || dataset_format(dataset) != DATA_JSON)
            break;
    }
    /* A list of plain texts. */
    if (rows > 0 && columns->len == 0)
        g_array_append_val(columns,
                           ((struct source_column){.header = "", .key = "", .meaning = "name"}));
    return columns;
}

static bool refuse_column(const GArray *columns, const char *name, GError **error) {
    g_autoptr(GString) headers = g_string_new(NULL);
    for (int i = 0; i < (int)MIN(columns->len, TABLE_MAX_COLUMNS); i++)
        g_string_append_printf(headers, "%s%.40s", i > 0 ? ", " : "",
                               column_at(columns, i)->header);
    g_autofree char *valid = g_utf8_make_valid(headers->str, -1);
    return refuse(error, "it has no column \"%s\"; its columns are: %s", name, valid);
}

static bool is_dropped(const char *meaning) {
    return !*meaning || g_ascii_strcasecmp(meaning, "none") == 0;
}

/* A listed column moves to `place`. */
static bool choose(GArray *columns, struct column_choice choice, int place, GError **error) {
    int index = index_of_key(columns, choice.header);
    const char *meaning = choice.meaning;
    if (index < 0) {
        index = index_of_key(columns, choice.meaning);
        meaning = choice.header;
    }
    if (index < 0)
        return refuse_column(columns, choice.header, error);
    struct source_column column = *column_at(columns, index);
    column.meaning = meaning;
    column.is_chosen = true;
    g_array_remove_index(columns, (guint)index);
    g_array_insert_val(columns, (guint)(place < 0 ? index : MIN(place, (int)columns->len)), column);
    return true;
}

/* Feeds and calendars have more fields than a board has room for. */
static struct table_spec with_usual_columns(const struct table_spec *spec,
                                            enum data_format format) {
    static char title[] = "Title", name[] = "name", description[] = "description";
    static char day[] = "Day", section[] = "section", time[] = "Time", location[] = "Location";
    static struct column_choice of_feed[] = {{title, name}, {description, description}};
    static struct column_choice of_calendar[] = {
        {day, section}, {time, time}, {title, title}, {location, location}};
    struct table_spec usual = *spec;
    if (spec->lists_columns || (format != DATA_FEED && format != DATA_CALENDAR))
        return usual;
    usual.lists_columns = true;
    usual.columns = format == DATA_FEED ? of_feed : of_calendar + !spec->spans_days;
    usual.column_count =
        format == DATA_FEED ? G_N_ELEMENTS(of_feed) : G_N_ELEMENTS(of_calendar) - !spec->spans_days;
    return usual;
}

static void assign_roles(GArray *columns, bool lists_columns) {
    for (int chosen = 1; chosen >= 0; chosen--) {
        for (int i = 0; i < (int)columns->len; i++) {
            struct source_column *column = column_at(columns, i);
            if (column->is_chosen != chosen || (chosen && is_dropped(column->meaning)))
                continue;
            enum column_role role = column_role_of(column->meaning, NULL);
            bool is_taken = role != ROLE_PRICE && role != ROLE_TAGS &&
                            table_columns_with_role(columns, role) >= 0;
            column->role = is_taken ? ROLE_PLAIN : role;
            column->is_shown = chosen || !lists_columns || column->role >= ROLE_SOLD_OUT;
        }
    }
}

static bool is_filtered_on(const struct table_spec *spec, const GArray *columns, int index) {
    for (size_t i = 0; i < spec->where.count; i++) {
        if (table_columns_index(columns, spec->where.items[i].name) == index)
            return true;
    }
    return false;
}

/* A menu leaves its plain columns out, which would ruin a timetable that has a "Name". */
static void choose_menu_or_grid(const struct table_spec *spec, GArray *columns) {
    int plain_count = 0, first_plain = 0;
    for (int i = (int)columns->len - 1; i >= 0; i--) {
        const struct source_column *column = column_at(columns, i);
        if (column->is_shown && column->role == ROLE_PLAIN && !is_filtered_on(spec, columns, i)) {
            plain_count++;
            first_plain = i;
        }
    }
    bool has_price = table_columns_with_role(columns, ROLE_PRICE) >= 0;
    if (has_price && plain_count == 1 && table_columns_with_role(columns, ROLE_NAME) < 0) {
        column_at(columns, first_plain)->role = ROLE_NAME;
        plain_count = 0;
    }
    bool is_menu = table_columns_with_role(columns, ROLE_NAME) >= 0 &&
                   (plain_count == 0 || (has_price && !spec->lists_columns));
    for (int i = 0; i < (int)columns->len; i++) {
        struct source_column *column = column_at(columns, i);
        column->is_size = is_menu && column->is_shown && column->role == ROLE_PLAIN &&
                          g_str_equal(column->key, "size") && !is_filtered_on(spec, columns, i);
        column->is_left_out = is_menu && column->is_shown && column->role == ROLE_PLAIN &&
                              !column->is_size && !is_filtered_on(spec, columns, i);
        if (is_menu && column->role == ROLE_PLAIN)
            column->is_shown = false;
        else if (!is_menu && column->role >= ROLE_NAME && column->role <= ROLE_TAGS)
            column->role = ROLE_PLAIN;
    }
}

GArray *table_columns_find(const struct table_spec *spec, const struct dataset *dataset,
                           value_id list, GError **error) {
    g_autoptr(GArray) columns = gather(dataset, list);
    struct table_spec usual = with_usual_columns(spec, dataset_format(dataset));
    bool valid = true;
    for (size_t i = 0; valid && columns->len > 0 && i < usual.column_count; i++)
        valid = choose(columns, usual.columns[i], usual.lists_columns ? (int)i : -1, error);
    for (size_t i = 0;
         valid && columns->len > 0 && usual.columns != spec->columns && i < spec->column_count; i++)
        valid = choose(columns, spec->columns[i], -1, error);
    for (size_t i = 0; valid && columns->len > 0 && i < spec->where.count; i++)
        valid = table_columns_index(columns, spec->where.items[i].name) >= 0 ||
                refuse_column(columns, spec->where.items[i].name, error);
    if (!valid)
        return NULL;
    assign_roles(columns, usual.lists_columns);
    choose_menu_or_grid(&usual, columns);
    return g_steal_pointer(&columns);
}
