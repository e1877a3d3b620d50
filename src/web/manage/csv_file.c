#include "web/manage/csv_file.h"

#include "parse/cell.h"
#include "parse/csv_layout.h"
#include "show/table.h"
#include "web/manage/error.h"

#include <string.h>

#define BOM "\ufeff"
#define DELIMITERS ",;\t|"
#define DIGITS "0123456789"

struct csv_file {
    char *encoding;
    char *text;       /* decoded, with any byte order mark */
    const char *body; /* where the starts of the rows count from */
    struct csv_rows *rows;
    int header;
    GArray *places; /* of the columns that are not empty */
    char delimiter;
};

static bool starts_with(GBytes *bytes, const char *mark) {
    return g_bytes_get_size(bytes) >= strlen(mark) &&
           memcmp(g_bytes_get_data(bytes, NULL), mark, strlen(mark)) == 0;
}

/* With the byte order named, the mark is kept as a character and written back as it was. */
static const char *exact_encoding(GBytes *bytes, const char *encoding) {
    if (!encoding || starts_with(bytes, BOM))
        return "UTF-8";
    if (!strstr(encoding, "16"))
        return encoding;
    return starts_with(bytes, "\xfe\xff")   ? "UTF-16BE"
           : starts_with(bytes, "\xff\xfe") ? "UTF-16LE"
                                            : encoding;
}

static int compare_places(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void find_places(struct csv_file *file) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int i = file->header; i < file->rows->count; i++) {
        const struct csv_row *row = &file->rows->rows[i];
        for (int k = 0; k < row->filled; k++) {
            if (g_hash_table_add(seen, GINT_TO_POINTER(row->cells[k].column + 1)))
                g_array_append_val(file->places, row->cells[k].column);
        }
    }
    g_array_sort(file->places, compare_places);
}

struct csv_file *csv_file_read(GBytes *bytes, const char *name, const char *encoding,
                               GError **error) {
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    encoding = exact_encoding(bytes, encoding);
    char *text = g_convert(size ? data : "", (gssize)size, "UTF-8", encoding, NULL, NULL, NULL);
    if (!text) {
        (void)manage_refuse(error, MANAGE_UNREADABLE, "The file is not %s text.", encoding);
        return NULL;
    }
    struct csv_file *file = g_new(struct csv_file, 1);
    *file = (struct csv_file){.encoding = g_strdup(encoding),
                              .text = text,
                              .body = text + (g_str_has_prefix(text, BOM) ? strlen(BOM) : 0),
                              .places = g_array_new(FALSE, FALSE, sizeof(int))};
    file->rows = csv_find_rows(&file->body);
    file->header = file->rows->count > 0 ? csv_find_header(file->rows) : 0;
    file->delimiter = file->rows->delimiter;
    if (file->delimiter == CSV_NO_DELIMITER)
        file->delimiter = file_is_named(name, "tsv") ? '\t' : ',';
    find_places(file);
    return file;
}

void csv_file_destroy(struct csv_file *file) {
    if (!file)
        return;
    g_array_unref(file->places);
    csv_rows_destroy(file->rows);
    g_free(file->text);
    g_free(file->encoding);
    g_free(file);
}

static json_t *cells_of(const struct csv_file *file, int row) {
    json_t *cells = json_array();
    for (guint i = 0; i < file->places->len; i++)
        json_array_append_new(
            cells,
            json_string(csv_row_text(&file->rows->rows[row], g_array_index(file->places, int, i))));
    return cells;
}

json_t *csv_file_header(const struct csv_file *file) {
    return cells_of(file, file->header);
}

/* Between two rows if it can be, since a line end inside a cell may be of another kind. */
static const char *line_end_of(const struct csv_file *file) {
    const struct csv_rows *rows = file->rows;
    const char *end = rows->count > 1 ? file->body + rows->rows[rows->count - 1].start
                                      : file->text + strlen(file->text);
    if (end - file->text >= 2 && end[-2] == '\r' && end[-1] == '\n')
        return "\r\n";
    return end > file->text && end[-1] == '\r' ? "\r" : "\n";
}

static void append_empty_rows_above(GString *text, const struct csv_file *file, int row) {
    const char *end = file->body + file->rows->rows[row].start, *at = end;
    while (at > file->body && (at[-1] == file->delimiter || strchr(" \r\n", at[-1])))
        at--;
    at += strcspn(at, "\r\n");
    at += g_str_has_prefix(at, "\r\n") ? 2 : 1;
    if (at < end)
        g_string_append_len(text, at, end - at);
}

static char *key_of(const json_t *cells) {
    return json_dumps(cells, 0);
}

static bool is_signed_number(const char *text) {
    size_t digits = *text == '+' || *text == '-' ? strspn(text + 1, DIGITS) : 0;
    if (digits == 0)
        return false;
    const char *rest = text + 1 + digits;
    return !*rest || (strchr(".,", *rest) && rest[1] && !rest[1 + strspn(rest + 1, DIGITS)]);
}

/* A spreadsheet may split at another delimiter than the file's, and find a formula after it. */
static bool needs_quotes(const char *cell, char delimiter, bool is_alone) {
    for (const char *at = strpbrk(cell, DELIMITERS); at; at = strpbrk(at + 1, DELIMITERS)) {
        if (is_alone || *at == delimiter || csv_takes_guard(at + 1 + strspn(at + 1, " ")))
            return true;
    }
    return strpbrk(cell, "\"\n");
}

static void append_cell(GString *text, const char *cell, bool is_quoted) {
    g_string_append(text, is_quoted ? "\"" : "");
    if (csv_takes_guard(cell) && !is_signed_number(cell))
        g_string_append_c(text, '\'');
    for (const char *at = cell; *at; at++) {
        if (*at == '"')
            g_string_append_c(text, '"');
        g_string_append_c(text, *at);
    }
    g_string_append(text, is_quoted ? "\"" : "");
}

static void append_row(GString *text, const struct csv_file *file, const json_t *cells,
                       bool quote_all) {
    size_t count = json_array_size(cells);
    int column = 0;
    for (size_t i = 0; i < count; i++) {
        const char *cell = json_string_value(json_array_get(cells, i));
        int place = i < file->places->len ? g_array_index(file->places, int, i) : column + (i > 0);
        for (; column < place; column++)
            g_string_append_c(text, file->delimiter);
        append_cell(text, cell,
                    *cell && (quote_all || needs_quotes(cell, file->delimiter, count == 1)));
    }
    for (; count == file->places->len && column + 1 < file->rows->rows[file->header].width;
         column++)
        g_string_append_c(text, file->delimiter);
    g_string_append(text, line_end_of(file));
}

static GBytes *encode(const GString *text, const char *encoding, GError **error) {
    gsize size = 0;
    char *bytes = g_convert(text->str, (gssize)text->len, encoding, "UTF-8", NULL, &size, NULL);
    if (bytes)
        return g_bytes_new_take(bytes, size);
    const char *at = text->str;
    for (; *at; at = g_utf8_next_char(at)) {
        g_autofree char *one =
            g_convert(at, g_utf8_next_char(at) - at, encoding, "UTF-8", NULL, NULL, NULL);
        if (!one)
            break;
    }
    (void)manage_refuse(error, MANAGE_ENCODING,
                        "The file is in the encoding %s, which has no \"%.*s\". Leave that out, or "
                        "save the file as \"CSV UTF-8\" in a spreadsheet.",
                        encoding, (int)(g_utf8_next_char(at) - at), at);
    return NULL;
}

GBytes *csv_file_write(const struct csv_file *file, const json_t *grid, bool quote_all,
                       GError **error) {
    const struct csv_rows *rows = file->rows;
    const char *header = file->body + (rows->count > 0 ? rows->rows[file->header].start : 0);
    g_autoptr(GString) text = g_string_new_len(file->text, header - file->text);
    /* Empty rows stay where they are while no row comes or goes, and else above the same row. */
    bool is_as_long = json_array_size(grid) == (size_t)(rows->count - file->header);
    g_autoptr(GHashTable) old_rows = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    for (int i = file->header + 1; i < rows->count; i++) {
        json_auto_t *cells = cells_of(file, i);
        if (rows->rows[i].number > rows->rows[i - 1].number + 1)
            g_hash_table_insert(old_rows, key_of(cells), GINT_TO_POINTER(i));
    }
    for (size_t i = 0; i < json_array_size(grid); i++) {
        char *key = key_of(json_array_get(grid, i));
        int old = is_as_long ? file->header + (int)i
                             : GPOINTER_TO_INT(g_hash_table_lookup(old_rows, key));
        g_hash_table_remove(old_rows, key);
        free(key);
        if (i > 0 && old > 0)
            append_empty_rows_above(text, file, old);
        append_row(text, file, json_array_get(grid, i), quote_all);
    }
    return encode(text, file->encoding, error);
}

static bool add_clean_row(json_t *grid, const json_t *row, size_t width, bool *is_filled,
                          GError **error) {
    if (!json_is_array(row) || json_array_size(row) > width)
        return content_refuse(error, CONTENT_INVALID,
                              "Each row is a list, with no more cells than there are columns.");
    json_auto_t *cells = json_array();
    bool has_text = false;
    for (size_t i = 0; i < width; i++) {
        const char *typed =
            i < json_array_size(row) ? json_string_value(json_array_get(row, i)) : "";
        if (!typed)
            return content_refuse(error, CONTENT_INVALID, "Each cell is a string.");
        g_autofree char *text = cell_trimmed(typed);
        if (strlen(text) > TABLE_MAX_CELL)
            return manage_refuse(error, MANAGE_BAD_TABLE, "A cell may hold at most %d bytes.",
                                 TABLE_MAX_CELL);
        has_text |= *text != '\0';
        is_filled[i] |= *text != '\0';
        json_array_append_new(cells, json_string(text));
    }
    if (has_text)
        json_array_append(grid, cells);
    if (json_array_size(grid) == 0)
        return manage_refuse(error, MANAGE_BAD_TABLE, "At least one column needs a name.");
    return true;
}

json_t *grid_from_request(const json_t *columns, const json_t *rows, GError **error) {
    size_t width = json_array_size(columns), height = json_array_size(rows);
    bool is_filled[CSV_MAX_COLUMNS] = {0};
    json_auto_t *grid = json_array();
    if (!json_is_array(columns) || !json_is_array(rows)) {
        (void)content_refuse(error, CONTENT_INVALID, "\"columns\" and \"rows\" must be lists.");
        return NULL;
    }
    if (width > CSV_MAX_COLUMNS || height > CSV_MAX_ROWS || width * height > DATASET_MAX_VALUES) {
        (void)content_refuse(error, CONTENT_TOO_LARGE,
                             "A table may have %d columns, %d rows and a million cells.",
                             CSV_MAX_COLUMNS, CSV_MAX_ROWS);
        return NULL;
    }
    for (size_t i = 0; i <= height; i++) {
        if (!add_clean_row(grid, i ? json_array_get(rows, i - 1) : columns, width, is_filled,
                           error))
            return NULL;
    }
    for (size_t column = width; column > 0; column--) {
        for (size_t i = 0; !is_filled[column - 1] && i < json_array_size(grid); i++)
            json_array_remove(json_array_get(grid, i), column - 1);
    }
    return g_steal_pointer(&grid);
}
