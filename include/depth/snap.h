/* From a model's or a phone's small, soft estimate to a depth map with the picture's own edges. */
#pragma once

#include "base/image.h"
#include "depth/grid.h"

/* `estimate` has one channel, on any scale on which more is nearer, and is changed. `map` has the
 * picture's size and is black. It stays so if the estimate has one value. */
void snap_depth(struct grid *estimate, const struct image *picture, struct image *map);
