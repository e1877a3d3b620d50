/* Where a picture lies, and which part of it this screen needs. */
#pragma once

#include "media/worker/source.h"

struct fitting {
    struct rect area, loaded_rect; /* in viewer coordinates */
    struct rect source_rect;       /* as in struct picture, but upright */
    struct scaling scaling;
};

struct fitting fitting_for(const struct source *source, const struct picture_request *request);
struct scaling scaling_to_cover(const struct source *source, int width, int height);
