/* What a picture's subject decides: the crop, the focus and the strength of its parallax. */
#pragma once

#include "depth/subject.h"
#include "media/worker/fit.h"

struct composition {
    struct fitting fitting;
    struct framing framing;
    struct subject subject; /* of what the crop leaves */
};

/* Makes `small`, all of a depth map's file at the size in which its subject is looked for. */
bool framing_read_depth(struct source *map, const struct map_spec *spec, struct image *small,
                        GError **error);

/* `depth` is such a one, or NULL. `moves` is false for a picture that stays flat. */
bool framing_choose(struct source *source, const struct picture_request *request,
                    const struct image *depth, bool moves, struct composition *composition,
                    GError **error);
