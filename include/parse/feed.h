#pragma once

#include "base/dataset.h"

#define FEED_MAX_ITEMS 20000

/* RSS or Atom in valid UTF-8, to a list of records. */
struct dataset *feed_to_dataset(const char *text, GError **error);
