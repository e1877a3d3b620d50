/* How a CSV file is written, so that other cells can be written in the same way. A grid is a JSON
 * array of rows, the header first, each an array of as many strings. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

struct csv_file;

/* `bytes` are empty, or a worker has read them as CSV. `encoding` is the source's, or NULL. */
struct csv_file *csv_file_read(GBytes *bytes, const char *name, const char *encoding,
                               GError **error);
void csv_file_destroy(struct csv_file *file);
typedef struct csv_file CsvFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvFile, csv_file_destroy)

/* A dataset has none unless it has a row. */
json_t *csv_file_header(const struct csv_file *file);
/* With its encoding, delimiter, line ends, title rows, and empty rows and columns. */
GBytes *csv_file_write(const struct csv_file *file, const json_t *grid, bool quote_all,
                       GError **error);

/* What a request sent, as it would be read back: trimmed, and without empty rows and columns. */
json_t *grid_from_request(const json_t *columns, const json_t *rows, GError **error);

static inline const char *grid_cell(const json_t *grid, size_t row, size_t column) {
    return json_string_value(json_array_get(json_array_get(grid, row), column));
}
