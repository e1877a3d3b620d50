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
    char **cells;   /* row by row; valid UTF-8, and never NULL */
    char *left_out; /* the headers that a menu has no use for, or NULL; a worker is not told */
};

static inline const char *table_cell(const struct table *table, size_t row, size_t column) {
    return table->cells[(row * table->column_count) + column];
}

/* With no rows and no columns yet. It copies the style. */
struct table *table_create(const struct table_style *style, bool is_over_picture);
void table_destroy(struct table *table);
typedef struct table Table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_destroy)

/* For the way to a worker. */
GBytes *table_pack(const struct table *table);
/* NULL if it is no table. */
struct table *table_unpack(GBytes *bytes);

/* Whether the words of a table's style, up to this one, may have placeholders. */
#define TABLE_LAST_LIVE_TEXT TABLE_CURRENCY
/* All of its texts that may have them, joined. The caller frees it. */
char *table_live_text(const struct table_spec *spec);
bool table_spec_equal(const struct table_spec *a, const struct table_spec *b);
