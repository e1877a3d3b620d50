/* How far the effects look beyond the pixels that they draw, which the loader has to know. */
#pragma once

#include "base/effects.h"
#include "base/view.h"

struct sample_margin {
    struct rect region; /* the part of the fitted picture that can be read, in viewer coordinates */
    int pad;            /* in the picture's own pixels */
    double oversample;  /* picture pixels for each screen pixel, so that a zoom ends sharp */
    double haze[2]; /* the most that haze moves a pixel of the screen, along the viewer's axes */
};

/* For drawing any part of `drawn`, in viewer coordinates. */
struct sample_margin sample_margin_of_picture(const struct effects *effects,
                                              const struct view *view, struct rect drawn);
/* How far parallax moves a pixel of the screen at most, rounded up. */
int sample_margin_of_parallax(const struct parallax *parallax, const struct view *view);

/* The padding for a sprite that shimmers with `share` of `haze`, or scrolls. */
int sample_margin_of_sprite(const struct haze *haze, double share, const struct view *view);

/* How far `share` of `haze` moves a pixel of the screen at most, rounded up. */
int sample_margin_of_haze(const struct haze *haze, double share, const struct view *view);

/* How far beyond a pixel steam's blur looks: an even number. */
int sample_margin_of_steam(const struct view *view);
#define MAX_STEAM_MARGIN 32
