/* A slide's picture, opened, from which its maps and each frame's colour are made. */
#pragma once

#include "media/worker/fit.h"

struct painter {
    const struct picture_request *request;
    struct source *source;
    struct fitting fitting;
    struct image blurred, occlusion;
};

bool painter_init(struct painter *painter, const struct picture_request *request, GError **error);
void painter_finish(struct painter *painter);
bool painter_draw(struct painter *painter, struct image *colour, GError **error);
/* A map that the request lacks is left without pixels. */
bool painter_load_maps(const struct painter *painter, struct image *maps[MAP_KIND_COUNT],
                       GError **error);
