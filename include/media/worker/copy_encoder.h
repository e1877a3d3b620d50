/* Frames to the bytes of an MP4 file that is cheap to play. It is in the video module. */
#pragma once

#include "base/clock.h"
#include "base/image.h"

#include <glib.h>

struct copy_format {
    int width, height; /* even */
    double rate;       /* about so many frames a second */
    int64_t max_bit_rate;
    usec length;
    /* Takes the file's bytes. Only its start, and what one call has written, is written again. */
    bool (*write)(int64_t offset, const uint8_t *bytes, size_t size);
};

/* A process makes one file, and ends when it has. */
struct copy_encoder {
    bool (*begin)(const struct copy_format *format, GError **error);
    /* `image` may be a pixel short of the format's sides, if it is padded. */
    bool (*add)(const struct image *image, usec start, GError **error);
    bool (*end)(GError **error);
};

extern const struct copy_encoder copy_encoder_h264;
