/* A table as it is to be drawn: its rows chosen, its columns in order and its texts expanded. */
#pragma once

#include "base/columns.h"
#include "show/spec.h"

#define TABLE_MAX_ROWS 2000
#define TABLE_MAX_COLUMNS 24
/* Of a cell, in bytes. */
#define TABLE_MAX_CELL 2000

struct table_column {
    enum column_role role;
    char *heading; /* as typed; of a price, only its size, such as "Small", or "" */
};

/* With a column of ROLE_NAME it is a menu, whose plain columns are not shown. Without, it is a
 * grid. Only prices, tags and plain columns come more than once, and none is ROLE_HIDDEN. A
 * sold-out cell is "" or "1". Every row has its section, if any; those of one section need not be
 * adjacent. */
struct table {
    struct table_style style;
    bool is_over_picture; /* which is to be seen around and through it */
    size_t column_count, row_count;
    struct table_column *columns;
    char **cells; /* row by row; valid UTF-8, and never NULL */
};

static inline const char *table_cell(const struct table *table, size_t row, size_t column) {
    return table->cells[(row * table->column_count) + column];
}
