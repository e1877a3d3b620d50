/* The pixels of a drip, from the pose that drip.c works out for each frame. */
#pragma once

#include "render/transition_kind.h"

/* The grid holds distances in these parts of a cell, which a pixel's coverage counts on. */
#define CELL_UNITS 256

enum { SHOWS_NEW = 1, SHOWS_OLD = 2, SHADED = 4 };

struct drip_node {
    int16_t distance;
    uint8_t shadow; /* on the old slide, in 256ths */
    uint8_t facing; /* how bright the highlight is, in 256ths */
};

/* A cell has a node at each corner, and shares the index of the upper left one. */
struct drip_grid {
    struct rect cells;
    int bits, stride;
    struct drip_node *nodes;
    uint8_t *shows;
};

struct drip_pose {
    struct rect band; /* holds the edge and all its shading */
    struct drip_grid grid;
    float units;     /* of the grid, for each unscaled pixel */
    int shine_width; /* in those units */
    /* Each pixel of the region, along the axis, shows the old slide's line in `sources`, and 256ths
     * of the next. A weight is held twice, once for each lane of a pixel. */
    struct rect region;
    int32_t *sources;
    uint32_t *weights;
};

/* `base` is that of a transition_painter whose `pose` is a drip_pose. */
void drip_paint(const struct painter *base, struct scratch *scratch, struct span span,
                uint32_t *out);
