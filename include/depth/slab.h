/* One range of depths as a picture of its own, which goes on under what is nearer. */
#pragma once

#include "base/image.h"
#include "base/rect.h"
#include "depth/grid.h"

/* What is hidden is worked out on squares of this side. */
#define QUAD 4

struct quad {
    uint8_t farthest, nearest;
    bool has_edge;
    uint16_t layers; /* a bit for each that has pixels here */
};

/* The picture with its padding as part of it. */
struct slab_source {
    struct image colour, depth; /* the colour's top byte is the occlusion */
    int edge;                   /* as in depth/edges.h */
    int columns, rows;
    struct quad *quads;
};

struct slab {
    const struct slab_source *source;
    int index, low, high;
    struct grid presence; /* above a half where it goes on under nearer things */
    struct grid fill;     /* made when it is first needed */
};

void slab_init(struct slab *slab, const struct slab_source *source, int index, int low, int high);
void slab_finish(struct slab *slab);

enum { SLAB_SHOWS = 1, SLAB_LETS_THROUGH = 2 };
/* Which of those may hold for a pixel of the quad. */
unsigned slab_coverage(const struct slab *slab, int column, int row);
uint8_t slab_depth_at(struct slab *slab, int x, int y);

/* Where `rect` of the source goes. An `occlusion` without pixels is left out. */
struct slab_target {
    struct image *colour, *depth, *occlusion;
    int x, y;
};

void slab_draw(struct slab *slab, struct rect rect, struct slab_target target);
