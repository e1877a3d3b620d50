/* The filled cells of a CSV file, when it is split at one delimiter. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CSV_MAX_ROWS 20000
#define CSV_MAX_COLUMNS 256
/* For a file of one column. */
#define CSV_NO_DELIMITER '\0'

struct csv_cell {
    char *text; /* trimmed, and never empty */
    int column;
    bool is_quoted;
};

struct csv_row {
    struct csv_cell *cells;
    int filled;   /* at least 1 */
    int width;    /* with the empty cells */
    int number;   /* as a spreadsheet counts */
    size_t start; /* in the text that was read */
    bool is_ended;
};

struct csv_rows {
    struct csv_row *rows; /* the empty ones are left out */
    int count;
    char delimiter;
    int stray_quotes;
    GError *error; /* why there are no more rows */
};

/* `text` is valid UTF-8. It stops after `limit` rows. */
struct csv_rows *csv_rows_read(const char *text, char delimiter, int limit);
void csv_rows_destroy(struct csv_rows *rows);
typedef struct csv_rows CsvRows;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvRows, csv_rows_destroy)

/* Whether an apostrophe before this text is there to keep a spreadsheet from running it, and so is
 * no part of the cell. */
bool csv_takes_guard(const char *text);

/* "" for an empty cell. */
const char *csv_row_text(const struct csv_row *row, int column);
/* Whether the filled cell at `index` and the next could be one number, as 4,50 or £1,200 is. */
bool csv_row_splits_number(const struct csv_row *row, int index);
