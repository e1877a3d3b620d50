/* Names within a dataset, such as "current.temperature" or "Flat white.price". Case, spaces and
 * punctuation do not count, and "" is the root. */
#pragma once

#include "base/dataset.h"

/* The value's text; or for a column of a list, its cells joined, as far as `limit` bytes take whole
 * ones. NULL if there is no such value. The caller frees it. */
char *data_path_text(const struct dataset *dataset, const char *path, size_t limit);

/* The list at `path`, or else the only list of records in the record there. */
bool data_path_list(const struct dataset *dataset, const char *path, value_id *list);
