#include "parse/csv_rows.h"

#include "base/problem.h"
#include "parse/cell.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define MAX_PIECE 64

struct reader {
    struct csv_parser parser;
    struct csv_rows *result;
    GArray *rows, *cells;
    int limit, number, column;
    size_t done, row_start;
    bool keeps_quote, after_return;
};

static bool is_done(const struct reader *reader) {
    return reader->result->error || (int)reader->rows->len >= reader->limit;
}

static void store_row(struct reader *reader, bool is_ended) {
    struct csv_row row = {.filled = (int)reader->cells->len,
                          .width = reader->column,
                          .number = reader->number,
                          .start = reader->row_start,
                          .is_ended = is_ended};
    if (row.filled == 0)
        return;
    row.cells = g_array_steal(reader->cells, NULL);
    g_array_append_val(reader->rows, row);
}

bool csv_takes_guard(const char *text) {
    char first = text[strspn(text, "'")];
    return first && strchr("=+-@", first);
}

static void on_cell(void *bytes, size_t size, void *data) {
    struct reader *reader = data;
    struct csv_cell cell = {.column = reader->column++, .is_quoted = reader->parser.quoted};
    if (size == 0 || is_done(reader))
        return;
    g_autofree char *typed = g_strconcat(reader->keeps_quote ? "\"" : "", bytes, NULL);
    reader->keeps_quote = false;
    cell.text = cell_trimmed(typed);
    if (*cell.text == '\'' && csv_takes_guard(cell.text + 1))
        memmove(cell.text, cell.text + 1, strlen(cell.text));
    if (*cell.text)
        g_array_append_val(reader->cells, cell);
    else
        g_free(cell.text);
    if (reader->cells->len > CSV_MAX_COLUMNS) {
        store_row(reader, true);
        (void)refuse(&reader->result->error, "row %d: a table may have at most %d columns",
                     reader->number, CSV_MAX_COLUMNS);
    }
}

/* `end` is the character that ended the row, or -1. */
static void on_row(int end, void *data) {
    struct reader *reader = data;
    store_row(reader, end >= 0);
    if (end != '\n' || !reader->after_return || reader->column > 0)
        reader->number++;
    reader->after_return = end == '\r';
    reader->column = 0;
    /* A line end is always the first character of a piece. */
    reader->row_start = reader->done + 1;
}

static void refuse_open_quote(struct reader *reader) {
    if (!is_done(reader))
        (void)refuse(&reader->result->error,
                     "row %d: a cell starts with a quote (\") that is not closed at its end",
                     reader->number);
}

/* libcsv's lenient mode would let "Big" burger run on through the rows below. So it is strict but
 * for the one character at which it stopped, and such a cell goes on as an unquoted one. */
static void pass_stray_quote(struct reader *reader, const char *at) {
    struct csv_parser *parser = &reader->parser;
    if (parser->quoted) {
        const char ends[] = {'\n', '\r', reader->result->delimiter};
        for (size_t i = 0; i < sizeof ends; i++) {
            if (memchr(parser->entry_buf, ends[i], parser->entry_pos))
                refuse_open_quote(reader);
        }
        parser->quoted = false;
        reader->keeps_quote = true;
    }
    reader->result->stray_quotes++;
    int options = csv_get_opts(parser);
    csv_set_opts(parser, (unsigned char)(options & ~CSV_STRICT));
    csv_parse(parser, at, 1, on_cell, on_row, reader);
    csv_set_opts(parser, (unsigned char)options);
}

/* Up to where a cell may end, since libcsv stores `quoted` only when it returns. */
static size_t piece_length(const char *text, char delimiter) {
    size_t length = 1;
    while (length < MAX_PIECE && text[length] && text[length] != delimiter &&
           text[length] != '\n' && text[length] != '\r')
        length++;
    return length;
}

struct csv_rows *csv_rows_read(const char *text, char delimiter, int limit) {
    struct csv_rows *rows = g_new(struct csv_rows, 1);
    *rows = (struct csv_rows){.delimiter = delimiter};
    struct reader reader = {.result = rows,
                            .rows = g_array_new(FALSE, FALSE, sizeof(struct csv_row)),
                            .cells = g_array_new(FALSE, FALSE, sizeof(struct csv_cell)),
                            .limit = limit,
                            .number = 1};
    size_t size = strlen(text);
    csv_init(&reader.parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&reader.parser, (unsigned char)delimiter);
    /* Its buffer grows by this much, so a long cell is not copied over and over. */
    csv_set_blk_size(&reader.parser, size + 2);
    csv_set_realloc_func(&reader.parser, g_realloc);
    csv_set_free_func(&reader.parser, g_free);
    for (size_t done = 0; done < size && !is_done(&reader);) {
        reader.done = done;
        size_t wanted = piece_length(text + done, delimiter);
        size_t taken = csv_parse(&reader.parser, text + done, wanted, on_cell, on_row, &reader);
        done += taken;
        if (taken < wanted)
            pass_stray_quote(&reader, text + done++);
    }
    if (csv_fini(&reader.parser, on_cell, on_row, &reader) != 0)
        refuse_open_quote(&reader);
    csv_free(&reader.parser);
    for (guint i = 0; i < reader.cells->len; i++)
        g_free(g_array_index(reader.cells, struct csv_cell, i).text);
    g_array_unref(reader.cells);
    rows->count = (int)reader.rows->len;
    rows->rows = (void *)g_array_free(reader.rows, FALSE);
    return rows;
}

void csv_rows_destroy(struct csv_rows *rows) {
    for (int i = 0; i < rows->count; i++) {
        for (int k = 0; k < rows->rows[i].filled; k++)
            g_free(rows->rows[i].cells[k].text);
        g_free(rows->rows[i].cells);
    }
    g_free(rows->rows);
    g_clear_error(&rows->error);
    g_free(rows);
}

static int compare_column(const void *column, const void *cell) {
    return *(const int *)column - ((const struct csv_cell *)cell)->column;
}

const char *csv_row_text(const struct csv_row *row, int column) {
    const struct csv_cell *cell =
        bsearch(&column, row->cells, (size_t)row->filled, sizeof *cell, compare_column);
    return cell ? cell->text : "";
}

bool csv_row_splits_number(const struct csv_row *row, int index) {
    if (index + 1 >= row->filled)
        return false;
    const struct csv_cell *left = &row->cells[index], *right = left + 1;
    if (right->column != left->column + 1 || left->is_quoted || right->is_quoted)
        return false;
    const char *whole = left->text + strcspn(left->text, DIGITS);
    const char *end = whole + strspn(whole, DIGITS);
    /* As in 1.200,50. */
    while (*end == '.' && strspn(end + 1, DIGITS) == 3)
        end += 4;
    size_t digits = strspn(right->text, DIGITS);
    const char *rest = right->text + digits;
    return *whole && !*end && digits >= 1 && digits <= 3 &&
           (!strpbrk(rest, DIGITS) || (digits == 3 && *rest == '.'));
}
