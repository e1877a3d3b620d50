#pragma once

#include "base/dataset.h"

/* `text` is valid UTF-8. Numbers keep the digits that they were typed with. */
struct dataset *json_to_dataset(const char *text, GError **error);
