/* The depth that a phone stores beside a portrait in a HEIC file. Part of the raster module. */
#pragma once

#include "depth/grid.h"

#include <stdbool.h>

/* Nearer is more. False if the file has none that fits a picture of this `shape`, width by height.
 */
bool heif_depth_read(GMappedFile *file, double shape, struct grid *depth);
