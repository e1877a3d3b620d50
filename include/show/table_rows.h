/* A table's spec and its source, to the table. */
#pragma once

#include "base/placeholder.h"
#include "show/table.h"

/* It has no rows while its source has nothing to show. */
struct table *table_fill(const struct table_spec *spec, const struct placeholder_values *values,
                         GError **error);

/* Whether it has rows, or words for having none, or an error to report. */
bool table_has_content(const struct table_spec *spec, const struct placeholder_values *values);
/* Whether that may change with the time. */
bool table_uses_clock(const struct table_spec *spec);
