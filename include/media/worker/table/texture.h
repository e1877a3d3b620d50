/* The surface of a board. A pixel depends only on its place, so any crop matches the whole. */
#pragma once

#include "base/image.h"
#include "media/worker/table/layout.h"

/* Fills `out`, which is the `crop` of the board, with opaque paper, slate or plain colour. */
void texture_fill(const struct layout *layout, struct rect crop, const struct image *out);

/* A repeating mask of the specks that chalk misses, in pixels. */
cairo_pattern_t *texture_chalk_gaps(double scale);

/* From 0 to 1, and smooth over a distance of about 1. */
double texture_noise(double x, double y, uint32_t seed);
