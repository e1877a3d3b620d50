/* Ready pixels: what the media worker makes and the compositor draws. Every rectangle and image
 * here is in turned coordinates (see base/view.h). */
#pragma once

#include "base/depth_layers.h"
#include "base/rect.h"

/* The kernels multiply by a row's length in 16 bits. This counts the padding too. */
#define PICTURE_MAX_ROW 32767

/* What the worker has chosen for a picture's parallax. */
struct framing {
    double strength, focus;
    double overscan;             /* how much it is enlarged, so that its border never shows */
    double subject_x, subject_y; /* 0 to 1 across the area, as the viewer sees it */
};

/* A slide's picture, fitted to the canvas. */
struct picture {
    struct rect area; /* the fitted and cropped picture; empty for a slide of overlays alone */
    struct rect
        loaded_rect; /* the part of `area` that the images cover; less than all only on a wall */
    /* Opaque, with its edges extended into the padding. It has more pixels than `loaded_rect` only
     * for a zoom or parallax. The top byte of each pixel is the occlusion map if `occludes`, else
     * meaningless.
     */
    struct image colour;
    struct rect source_rect; /* `area` in the pixels of `colour`, measured from the first of them */
    bool occludes;
    struct image depth, haze; /* optional; the size of `colour`, and the depth is padded too */
    struct depth_layers layers;
    struct framing framing;
    struct rect hazy; /* with `haze`: the bounds on the canvas of where it is not zero */
    /* The bars around `area`: `backdrop` if there is one, else `background`, 0xRRGGBB. */
    uint32_t background;
    struct image backdrop;
    struct rect backdrop_area;
};

/* An overlay, placed. */
struct sprite {
    /* Premultiplied, with transparent padding, and trimmed to its ink. No image draws nothing. */
    struct image image;
    struct rect area; /* where `image` lies; for a ticker, where it lies before it has moved */
    struct rect box;  /* the untrimmed overlay, which takes taps; a ticker's window */
    /* A ticker moves toward the viewer's left and repeats every `period` pixels, or toward the
     * right if `reversed`. It is clipped to `box`, over a fill of `band` (premultiplied). */
    int period;
    bool reversed;
    uint32_t band;
};

void depth_layers_finish(struct depth_layers *layers);
void picture_finish(struct picture *picture);
void sprite_finish(struct sprite *sprite);
