/* A decoded frame to sRGB at the size of the screen. */
#pragma once

#include "media/worker/source.h"
#include "media/worker/video_colour.h"

#include <libswscale/swscale.h>

struct video_scaler {
    struct video_colour colour; /* the caller keeps it up to date */
    bool flips;                 /* top to bottom */
    struct SwsContext *context;
    int settings[8]; /* that `context` was made for */
    struct image spare;
    AVFrame *deep; /* 16-bit RGB on its way to the colour map */
};

/* Any alpha stays straight. */
bool video_scale(struct video_scaler *scaler, const AVFrame *frame, struct scaling scaling,
                 struct image *out, GError **error);
void video_scaler_finish(struct video_scaler *scaler);
/* Makes `image` one of this size, unless it is. */
bool video_keep_canvas(struct image *image, int width, int height, GError **error);
