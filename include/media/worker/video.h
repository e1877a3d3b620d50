/* The insides of the video module. */
#pragma once

#include "media/worker/source.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>

struct video_scaler {
    struct SwsContext *context;
    int settings[7]; /* that `context` was made for */
    struct image spare;
};

bool video_scale(struct video_scaler *scaler, const AVFrame *frame, struct scaling scaling,
                 struct image *out, GError **error);
void video_scaler_finish(struct video_scaler *scaler);
