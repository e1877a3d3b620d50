/* A picture's maps as grey images. */
#pragma once

#include "media/worker/source.h"

/* Makes `drawn`, which has the size of the turned crop. */
bool map_draw(struct source *source, struct scaling scaling, int rotation, struct image *drawn,
              GError **error);
/* Makes `map` from the channel that `spec` names. */
bool map_extract(const struct image *drawn, const struct map_spec *spec, int pad, struct image *map,
                 GError **error);
/* A haze map, as map_draw would have fitted it. */
bool map_of_areas(const struct haze_areas *areas, struct scaling scaling, int rotation,
                  struct image *map, GError **error);
/* The same from a grid of levels that covers the whole picture. */
bool map_of_grid(const struct grid *grid, struct scaling scaling, int rotation, struct image *map,
                 GError **error);
