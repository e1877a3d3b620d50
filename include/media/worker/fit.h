/* Where a picture lies, and which part of it this screen needs. */
#pragma once

#include "media/worker/source.h"

struct fitting {
    struct rect whole, area, loaded_rect; /* in viewer coordinates */
    struct rect source_rect;              /* as in struct picture, but upright */
    struct scaling scaling;
};

/* A picture that is cropped keeps `centre` as near the middle as it can. */
struct fitting fitting_for(const struct source *source, const struct picture_request *request,
                           struct point centre, double oversample);
/* All of it, with its longer side this long. */
struct scaling scaling_within(const struct source *source, int longer_side);
struct scaling scaling_to_cover(const struct source *source, int width, int height);
