/* A decoded frame to sRGB at the size of the screen. */
#pragma once

#include "media/worker/source.h"
#include "media/worker/video_colour.h"

#include <libswscale/swscale.h>

struct scale_step {
    struct SwsContext *context;
    int settings[8]; /* that `context` was made for */
};

struct video_scaler {
    struct video_colour colour; /* the caller keeps it up to date */
    bool flips;                 /* top to bottom */
    struct scale_step first, second;
    struct image spare;
    AVFrame *scaled; /* YUV for the second step, or 16-bit RGB for the colour map */
};

/* Any alpha stays straight. */
bool video_scale(struct video_scaler *scaler, const AVFrame *frame, struct scaling scaling,
                 struct image *out, GError **error);
void video_scaler_finish(struct video_scaler *scaler);
/* Makes `image` one of this size, unless it is. */
bool video_keep_canvas(struct image *image, int width, int height, GError **error);
