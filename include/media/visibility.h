#pragma once

#include "media/load.h"

/* Whether nine tenths of a transparent picture's ink cannot be told from its background. `shown`
 * lies on that, and its transparency is found by laying it on `other` too. */
bool picture_is_invisible(struct worker *worker, struct picture_request request,
                          const struct image *shown, uint32_t other);
