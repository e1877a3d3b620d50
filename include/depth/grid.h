/* A small picture of floats, for working things out. */
#pragma once

#include <glib.h>

struct grid {
    int width, height, channels;
    float *values;
};

/* Zeroed. */
struct grid grid_create(int width, int height, int channels);
void grid_finish(struct grid *grid);
#define scoped_grid __attribute__((cleanup(grid_finish))) struct grid

static inline float *grid_at(const struct grid *grid, int x, int y) {
    return grid->values + ((((size_t)y * grid->width) + x) * grid->channels);
}

/* Bilinear, at a place measured from the grid's corner. */
void grid_sample(const struct grid *grid, float x, float y, float *out);

/* The last channel says how well each place is known, from 0 to 1. The known places are spread
 * smoothly over the rest, by way of ever smaller copies. */
void grid_spread(struct grid *grid);
#define GRID_MAX_CHANNELS 6
