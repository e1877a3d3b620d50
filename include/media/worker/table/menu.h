/* A table with a column of names: items, with their prices, descriptions and tags. */
#pragma once

#include "media/worker/table/body.h"

struct body *menu_create(const struct table *table, const struct theme *theme,
                         struct typesetter *typesetter);
