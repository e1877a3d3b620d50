/* A table without a column of names, such as a timetable: its cells under their headers. */
#pragma once

#include "media/worker/table/body.h"

struct body *table_grid_create(const struct table *table, const struct theme *theme,
                               struct typesetter *typesetter);
