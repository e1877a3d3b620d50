/* A slide's picture, opened, from which its maps and each frame's colour are made. */
#pragma once

#include "media/worker/framing.h"

struct worker_painter {
    const struct picture_request *request;
    struct source *source;
    bool is_copy;         /* `source` is the lighter copy of a clip */
    struct source *depth; /* NULL without a depth map, and for an automatic one that is flat */
    bool lacks_depth;     /* it is automatic, and has not been made yet */
    struct image small_depth;
    struct composition composition;
    struct image blurred, occlusion;
};

bool worker_painter_init(struct worker_painter *painter, const struct picture_request *request,
                         GError **error);
void worker_painter_finish(struct worker_painter *painter);
bool worker_painter_draw(struct worker_painter *painter, struct image *colour, GError **error);
/* A map that the request lacks is left without pixels. */
bool worker_painter_load_maps(const struct worker_painter *painter,
                              struct image *maps[MAP_KIND_COUNT], GError **error);
