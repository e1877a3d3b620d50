/* What a clip's numbers mean: from the stream's own tags, or else the container's. */
#pragma once

#include "media/worker/colour_map.h"
#include "media/worker/video_file.h"

struct video_colour {
    struct colour_tags tags; /* without the profile */
    enum AVColorSpace matrix;
    bool is_full_range;
    struct colour_map *map; /* NULL for ordinary colours */
    bool is_known;
};

/* For each frame in turn, since a clip that was joined from several may change. What a frame does
 * not say stays as it was. */
void video_colour_update(struct video_colour *colour, const struct video_file *file,
                         const AVFrame *frame);
void video_colour_finish(struct video_colour *colour);
