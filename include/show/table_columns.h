/* Which of a source's columns a table has, and as what. */
#pragma once

#include "show/table.h"

struct source_column {
    const char *header, *key; /* the dataset's own strings */
    const char *meaning;      /* the header, or what `columns` puts in its place */
    enum column_role role;
    int repeat; /* how many before it in the file have its header */
    bool is_shown;
    bool is_size;     /* which a menu puts after the name */
    bool is_left_out; /* by a menu, unasked */
    bool is_chosen;   /* by `columns` */
};

/* Of struct source_column: all that the rows of `list` have, those that are shown in their order.
 * NULL if the spec names one that they lack. */
GArray *table_columns_find(const struct table_spec *spec, const struct dataset *dataset,
                           value_id list, GError **error);

/* By its header or its meaning; -1 if there is none. */
int table_columns_index(const GArray *columns, const char *name);
int table_columns_with_role(const GArray *columns, enum column_role role);
