/* What a clip's numbers mean: from the stream's own tags, or else the container's. */
#pragma once

#include "media/worker/colour_map.h"
#include "media/worker/video_file.h"

struct video_colour {
    struct colour_tags tags; /* without the profile */
    enum AVColorSpace matrix;
    bool is_full_range;
    struct colour_map *map; /* NULL for ordinary colours */
    bool is_hdr, is_known;
};

/* For each frame in turn, since a clip that was joined from several may change. What a frame does
 * not say stays as it was. */
void video_colour_update(struct video_colour *colour, const struct video_file *file,
                         const AVFrame *frame);
/* False for the rare ones that swscale takes for BT.601, such as YCgCo and ICtCp. */
bool video_colour_knows_matrix(const struct video_colour *colour);
void video_colour_finish(struct video_colour *colour);
