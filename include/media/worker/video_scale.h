/* A decoded frame to RGB at the size of the screen. */
#pragma once

#include "media/worker/source.h"

#include <libavutil/frame.h>
#include <libswscale/swscale.h>

struct video_scaler {
    struct SwsContext *context;
    int settings[7]; /* that `context` was made for */
    struct image spare;
};

bool video_scale(struct video_scaler *scaler, const AVFrame *frame, struct scaling scaling,
                 struct image *out, GError **error);
void video_scaler_finish(struct video_scaler *scaler);
