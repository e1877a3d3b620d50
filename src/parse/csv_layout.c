#include "parse/csv_layout.h"

#include "base/columns.h"

#include <string.h>

#define SAMPLE_ROWS 100
#define MAX_ROLE_BYTES 100
/* The least role_score of a row that must be a header. */
#define CERTAIN 3

static enum column_role role_of(const char *text, bool *is_exact) {
    g_autofree char *size = NULL;
    enum column_role role =
        strlen(text) > MAX_ROLE_BYTES ? ROLE_PLAIN : column_role_of(text, &size);
    *is_exact = role != ROLE_PLAIN && !*size;
    return role;
}

/* One word proves little: "Price list" is a title, and "Name" may start a row of facts. */
static int role_score(const struct csv_row *row) {
    int score = 0;
    for (int i = 0; i < row->filled; i++) {
        bool is_exact = false;
        enum column_role role = role_of(row->cells[i].text, &is_exact);
        score += (role != ROLE_PLAIN) + is_exact + (is_exact && role == ROLE_PRICE && i > 0);
    }
    return score;
}

static bool has_digit(const struct csv_row *row) {
    for (int i = 0; i < row->filled; i++) {
        if (strpbrk(row->cells[i].text, "0123456789"))
            return true;
    }
    return false;
}

static bool has_split_number(const struct csv_rows *rows, const struct csv_row *row) {
    for (int i = 0; rows->delimiter == ',' && i < row->filled; i++) {
        if (csv_row_splits_number(row, i))
            return true;
    }
    return false;
}

/* The commonest width of the rows that have several cells, and the most that one of those fills. */
static struct csv_row measure_body(const struct csv_rows *rows) {
    struct csv_row body = {.width = 1, .filled = 1};
    int count = MIN(rows->count, SAMPLE_ROWS), most = 0;
    for (int i = 0; i < count; i++) {
        int alike = 0, filled = 0;
        for (int k = i; k < count; k++) {
            if (rows->rows[k].filled > 1 && rows->rows[k].width == rows->rows[i].width) {
                alike++;
                filled = MAX(filled, rows->rows[k].filled);
            }
        }
        if (alike > most) {
            most = alike;
            body = (struct csv_row){.width = rows->rows[i].width, .filled = filled};
        }
    }
    return body;
}

/* For a row that is not the last, and fills fewer cells than the body does. */
static bool is_narrow_header(const struct csv_rows *rows, int index, const struct csv_row *body) {
    const struct csv_row *row = &rows->rows[index], *next = row + 1;
    /* A timetable's corner is empty. */
    if (row->filled == body->filled - 1 && row->cells[0].column > next->cells[0].column)
        return true;
    /* The body is only wider for the commas in its numbers. */
    if (row->width < body->width)
        return (row->filled > 1 || next->filled == 2) && has_split_number(rows, next);
    bool next_is_header = next->filled > row->filled && !has_digit(next) &&
                          index + 2 < rows->count && has_digit(next + 1);
    return row->filled * 2 > body->filled && !next_is_header;
}

static int find_by_roles(const struct csv_rows *rows, int *score) {
    int best = -1;
    *score = 0;
    for (int i = 0; i < MIN(rows->count, CSV_MAX_TITLES); i++) {
        int own = role_score(&rows->rows[i]);
        if (own >= CERTAIN && own > *score) {
            *score = own;
            best = i;
        }
    }
    return best;
}

int csv_find_header(const struct csv_rows *rows) {
    int score = 0, found = find_by_roles(rows, &score);
    if (found >= 0)
        return found;
    struct csv_row body = measure_body(rows);
    int count = MIN(rows->count, CSV_MAX_TITLES);
    for (int i = 0; i < count && rows->rows[i].filled == 1; i++) {
        bool is_exact = false;
        enum column_role role = role_of(rows->rows[i].cells[0].text, &is_exact);
        if (is_exact && (role != ROLE_PRICE || body.filled == 1))
            return i;
    }
    for (int i = 0; i < count; i++) {
        const struct csv_row *row = &rows->rows[i];
        if (row->filled >= body.filled || (i + 1 < rows->count && is_narrow_header(rows, i, &body)))
            return i;
    }
    return 0;
}

/* How much the rows look like a table; 0 if not at all. */
static int table_score(const struct csv_rows *rows) {
    /* Only delimiters. */
    if (rows->count == 0)
        return !rows->error;
    int first = csv_find_header(rows), roles = 0, fit = 0, whole = 0;
    const struct csv_row *header = &rows->rows[first];
    if (header->width == 1)
        return 0;
    find_by_roles(rows, &roles);
    for (int i = first; i < rows->count; i++) {
        int width = rows->rows[i].width;
        whole += width == header->width;
        fit += width == header->width ? 2 : width > 1 ? 1 : -1;
    }
    /* Some lines of a single column have commas in them. */
    if (!roles && rows->rows[0].width == 1 && (whole < 2 || whole * 3 < (rows->count - first) * 2))
        return 0;
    return (roles * 4 * SAMPLE_ROWS) + MAX(1, fit - MIN(rows->stray_quotes, whole));
}

static char find_delimiter(const char *text) {
    char best = CSV_NO_DELIMITER;
    int best_score = 0;
    /* In a tie, the one that is rarer in ordinary text wins. */
    for (const char *delimiter = "\t;,"; *delimiter; delimiter++) {
        if (!strchr(text, *delimiter))
            continue;
        g_autoptr(CsvRows) rows = csv_rows_read(text, *delimiter, SAMPLE_ROWS);
        int score = table_score(rows);
        if (score > best_score) {
            best_score = score;
            best = *delimiter;
        }
    }
    return best;
}

/* Excel's first line "sep=;", which it does not count as a row. Returns what follows. */
static const char *read_declaration(const char *text, char *delimiter) {
    const char *at = text + (*text == '"');
    if (g_ascii_strncasecmp(at, "sep=", 4) != 0 || !at[4] || !strchr(",;\t|", at[4]))
        return text;
    *delimiter = at[4];
    at += strcspn(at, "\r\n");
    return at + (g_str_has_prefix(at, "\r\n") ? 2 : *at != '\0');
}

struct csv_rows *csv_find_rows(const char **text) {
    char delimiter = CSV_NO_DELIMITER;
    *text = read_declaration(*text, &delimiter);
    if (delimiter == CSV_NO_DELIMITER)
        delimiter = find_delimiter(*text);
    return csv_rows_read(*text, delimiter, CSV_MAX_TITLES + CSV_MAX_ROWS + 1);
}
