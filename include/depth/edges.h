/* The outlines in a depth map. A step of `edge` levels from one pixel to the next is one. */
#pragma once

#include "base/image.h"

/* Turns the ramps that scaling or a soft brush leaves into steps, which a layer can end at. */
void edges_harden(struct image *depth, int edge);
/* Gives near things the pixel around them, which has some of their colour. */
void edges_grow_near(struct image *depth, int edge);
/* Turns the steps of less than `jump` levels into gentle slopes, which stretch and do not tear. */
void edges_soften(struct image *depth, int jump);
