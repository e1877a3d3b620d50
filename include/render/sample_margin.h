/* How far the effects look beyond the pixels that they draw, which the loader has to know. */
#pragma once

#include "base/effects.h"
#include "base/view.h"

struct sample_margin {
    struct rect region; /* the part of the fitted picture that can be read, in viewer coordinates */
    int pad;            /* in the picture's own pixels */
    double oversample;  /* picture pixels for each screen pixel, so that a zoom ends sharp */
};

/* For drawing any part of `drawn`, in viewer coordinates. */
struct sample_margin sample_margin_of_picture(const struct effects *effects,
                                              const struct view *view, struct rect drawn);

/* The padding for a sprite that shimmers with `share` of `haze`, or scrolls. */
int sample_margin_of_sprite(const struct haze *haze, double share, const struct view *view);

/* Neither haze nor parallax moves a pixel further, so that both fit the kernels' 16-bit lanes. */
#define MAX_DISPLACEMENT 250.0

/* How far `share` of `haze` moves a pixel of the screen at most, rounded up. */
int sample_margin_of_haze(const struct haze *haze, double share, const struct view *view);
