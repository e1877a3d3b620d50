#include "parse/csv.h"

#include "base/columns.h"
#include "base/problem.h"
#include "parse/cell.h"
#include "parse/csv_layout.h"

#include <stdlib.h>
#include <string.h>

struct column {
    int index;
    const char *name; /* NULL if its header is empty */
    enum column_role role;
    bool has_cents;   /* in some row, so these may be prices whatever their header */
    bool has_words;   /* in place of a number, in some row */
    bool is_left_off; /* by some row that is short */
};

struct table {
    const struct csv_row *header, *end;
    char delimiter;
    struct column columns[CSV_MAX_COLUMNS]; /* those that are not empty, in order */
    int count;
};

/* Where it is or would be. */
static int column_position(const struct table *table, int index) {
    int low = 0, high = table->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (table->columns[middle].index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool note_cell(struct table *table, const struct csv_row *row, const struct csv_cell *cell,
                      GError **error) {
    int position = column_position(table, cell->column);
    struct column *column = &table->columns[position];
    if (position == table->count || column->index != cell->column) {
        if (table->count == CSV_MAX_COLUMNS)
            return refuse(error, "row %d: a table may have at most %d columns", row->number,
                          CSV_MAX_COLUMNS);
        memmove(column + 1, column, (size_t)(table->count++ - position) * sizeof *column);
        const char *name = row == table->header ? cell_cut(cell->text, CELL_MAX_NAME) : NULL;
        *column = (struct column){.index = cell->column,
                                  .name = name,
                                  .role = name ? column_role_of(name, NULL) : ROLE_PLAIN};
    }
    const char *point = strrchr(cell->text, '.');
    column->has_cents |= point && strspn(point + 1, "0123456789") == 2 && !point[3];
    column->has_words |= row != table->header && g_unichar_isalpha(g_utf8_get_char(cell->text));
    return true;
}

static bool find_columns(struct table *table, GError **error) {
    for (const struct csv_row *row = table->header; row < table->end; row++) {
        for (int i = 0; i < row->filled; i++) {
            if (!note_cell(table, row, &row->cells[i], error))
                return false;
        }
        int omitted = column_position(table, row->width);
        if (row->filled > 1 && omitted < table->count)
            table->columns[omitted].is_left_off = true;
    }
    return true;
}

static bool has_currency(const char *text) {
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (g_unichar_type(g_utf8_get_char(at)) == G_UNICODE_CURRENCY_SYMBOL)
            return true;
    }
    return false;
}

/* Two cells that could be one number: whether the second is out of place in its column. */
static bool is_spilled(const struct table *table, const struct csv_row *row, int index) {
    const char *left = row->cells[index].text, *right = row->cells[index + 1].text;
    const struct column *own = &table->columns[column_position(table, row->cells[index].column)];
    const struct column *next = own + 1;
    const struct csv_row *header = table->header;
    if (row->width > header->width)
        return true;
    bool is_price =
        own->role == ROLE_PRICE || own->has_cents || has_currency(left) != has_currency(right);
    if (!next->name)
        return is_price || own->index == header->cells[header->filled - 1].column;
    /* One digit is more likely a flag or an allergen's number. */
    if (!is_price || !g_ascii_isdigit(right[1]))
        return false;
    if (*right == '0' && own->role == ROLE_PRICE && !right[2])
        return true;
    if (next->role == ROLE_PRICE)
        return false;
    if (has_currency(right) && !has_currency(left))
        return own->role == ROLE_PRICE;
    if (right[strspn(right, "0123456789")])
        return false;
    return (own->role == ROLE_PRICE && next->role != ROLE_PLAIN) || next->has_words ||
           next->is_left_off;
}

static bool check_row(const struct table *table, const struct csv_row *row, GError **error) {
    for (int i = 0; table->delimiter == ',' && i < row->filled; i++) {
        if (csv_row_splits_number(row, i) && is_spilled(table, row, i)) {
            g_autofree char *both =
                g_strconcat(row->cells[i].text, ",", row->cells[i + 1].text, NULL);
            g_strdelimit(cell_cut(both, 40), "\n", ' ');
            return refuse(error,
                          "row %d: the comma in %s splits it into two cells; put quotes around it "
                          "if it is one number, or else give the first of the two a decimal point",
                          row->number, both);
        }
    }
    if (row->cells[row->filled - 1].column < table->header->width)
        return true;
    return refuse(error,
                  "row %d: it has more cells than the header in row %d; put quotes around a cell "
                  "that has a %s in it",
                  row->number, table->header->number,
                  table->delimiter == ','   ? "comma"
                  : table->delimiter == ';' ? "semicolon"
                                            : "tab");
}

static bool is_cut_short(const struct table *table) {
    const struct csv_row *last = table->end - 1;
    if (last->is_ended || last == table->header || last->width >= table->header->width)
        return false;
    for (const struct csv_row *row = table->header; row < last; row++) {
        if (row->width < table->header->width)
            return false;
    }
    return true;
}

static bool read_table(const struct csv_rows *rows, struct table *table, GError **error) {
    if (rows->error)
        return refuse(error, "%s", rows->error->message);
    if (rows->count == 0)
        return refuse(error, "all its cells are empty");
    table->header = &rows->rows[csv_find_header(rows)];
    table->end = rows->rows + rows->count;
    table->delimiter = rows->delimiter;
    if (table->end - table->header - 1 > CSV_MAX_ROWS)
        return refuse(error, "row %d: a table may have at most %d rows",
                      table->header[CSV_MAX_ROWS + 1].number, CSV_MAX_ROWS);
    if (!find_columns(table, error))
        return false;
    for (const struct csv_row *row = table->header + 1; row < table->end; row++) {
        if (!check_row(table, row, error))
            return false;
    }
    if (is_cut_short(table))
        return refuse(error,
                      "row %d: it is cut short, so the file may be half-written; if it is "
                      "whole, end it with a line break",
                      table->end[-1].number);
    return true;
}

struct dataset *csv_to_dataset(const char *text, GError **error) {
    g_autoptr(CsvRows) rows = csv_find_rows(&text);
    struct table table = {0};
    if (!read_table(rows, &table, error))
        return NULL;
    g_autoptr(DatasetBuilder) builder = dataset_builder_create(DATA_CSV);
    /* Its name is its header, which a table with no rows has nowhere else. */
    g_autoptr(GString) header = g_string_new(NULL);
    for (int i = 0; i < table.count; i++)
        g_string_append_printf(header, "%s%s", i > 0 ? "," : "", table.columns[i].name);
    dataset_open(builder, VALUE_LIST, header->str);
    for (const struct csv_row *row = table.header + 1; row < table.end; row++) {
        dataset_open(builder, VALUE_RECORD, NULL);
        for (int i = 0; i < table.count; i++)
            dataset_add(builder, table.columns[i].name, csv_row_text(row, table.columns[i].index));
        dataset_close(builder);
    }
    dataset_close(builder);
    return dataset_builder_finish(builder, USEC_NEVER, error);
}
