/* What a picture's depth map says about its subject. */
#pragma once

#include "base/image.h"

/* Between neighbours in a small map, this many levels are an outline and no slope. */
#define SUBJECT_OUTLINE 10

/* Places are from 0 to 1 across the picture. */
struct subject {
    bool is_flat;            /* the map has one depth, and nothing else here is set */
    int threshold;           /* the subject is mostly nearer than this level */
    double depth;            /* its own, from 0 to 1 */
    int ground;              /* the level of the rest */
    double start[2], end[2]; /* of what stands out from the ground, along x and y */
    bool stands_out;         /* if not, as in a landscape, those are the whole picture */
    /* The share of the picture that is uncovered when the nearest depth moves its whole width. */
    double clutter;
};

/* `map` is small, such as 256 pixels across. */
struct subject subject_find(const struct image *map);
