/* An image seen through haze, parallax and zoom. */
#pragma once

#include "base/effects.h"
#include "render/painter.h"

struct warp_source {
    const struct image *colour, *haze, *depth;
    struct rect area, source_rect; /* as in struct picture */
    int overhang;                  /* how far beyond the image it is drawn */
    double haze_share;
    struct effects effects;
    double seconds, zoom_progress;
};

/* `region` is not empty. */
const struct painter *warp_painter(const struct paint_context *context,
                                   const struct warp_source *source, struct rect region);
