/* A table's spec and its source, to the table. */
#pragma once

#include "base/placeholder.h"
#include "show/table.h"

/* It has no rows while its source has nothing to show. */
struct table *table_fill(const struct table_spec *spec, const struct placeholder_values *values,
                         GError **error);

struct table_item {
    char **names; /* that variables know it by, from the narrowest to its name alone */
    bool is_sold_out;
};

/* One for each row of the source, shown or not. None if no column has names. */
GArray *table_items(const struct table_spec *spec, const struct placeholder_values *values);

/* Whether it has rows, or words for having none, or an error to report. */
bool table_has_content(const struct table_spec *spec, const struct placeholder_values *values);
/* Whether that may change with the time. */
bool table_uses_clock(const struct table_spec *spec);
