/* Which pixels of a picture are its subject, for overlays that pass behind that. */
#pragma once

#include "depth/grid.h"
#include "depth/subject.h"

/* For each place of the small `map`, the level above which a pixel there is the subject. */
struct grid cutout_find_levels(const struct image *map, const struct subject *subject);

/* Sets the top bytes of `colour` to how much of each pixel is the subject. `levels` is those at the
 * size of the picture. */
void cutout_apply(const struct image *colour, const struct image *depth,
                  const struct image *levels);
