/* Cuts a picture into the layers of base/depth_layers.h. */
#pragma once

#include "base/effects.h"
#include "base/picture.h"
#include "base/view.h"

/* How the picture will be drawn, in its own pixels along each of its axes. */
struct layer_motion {
    double travel[2]; /* the most that the nearest depth moves against the farthest */
    double haze[2];   /* the most that haze moves anything */
    double step;      /* the most that it has for each pixel of the screen */
    int fringe;       /* how far the colour of a near thing may reach beyond its depth */
};

/* `haze` is in the screen's pixels, along the viewer's axes. */
struct layer_motion layer_motion_of(const struct parallax *parallax, const double haze[2],
                                    const struct view *view, double step);

/* The picture's colour and depth have the same padding, filled in. The depth's edges are changed.
 * False if there is no memory. */
bool depth_layers_make(struct picture *picture, const struct layer_motion *motion);
