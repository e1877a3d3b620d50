/* Chooses how many pixels of a warp can share a lookup without it being seen. */
#pragma once

#include "render/painter.h"

/* The most by which a shift changes, in the image's pixels. */
struct warp_slopes {
    double scale, waves[2]; /* from one pixel of a row to the next; the waves on each turned axis */
    double haze, depth;     /* for one level of that map */
};

/* NULL if each pixel needs its own. */
const struct warp_groups *warp_groups_create(const struct paint_context *context,
                                             const struct warp_columns *columns, int width,
                                             struct warp_slopes slopes);
