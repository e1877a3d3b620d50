#pragma once

#include "base/dataset.h"

/* `text` is valid UTF-8. Gives a list of records, each with every column. */
struct dataset *csv_to_dataset(const char *text, GError **error);
