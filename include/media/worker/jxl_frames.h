/* The frames of an animated JPEG XL, of which libvips 8.14 gives only the last. */
#pragma once

#include "media/worker/vips.h"

/* Each frame's milliseconds (int). Empty for a still, and for a file that is not whole. */
GArray *jxl_list_delays(GBytes *file);

struct jxl_frames;

/* `file` is borrowed. */
struct jxl_frames *jxl_frames_create(GBytes *file, int width, int height);
void jxl_frames_destroy(struct jxl_frames *frames);

/* Its pixels last until the next call. NULL leaves libvips's error set. */
VipsImage *jxl_frames_decode(struct jxl_frames *frames, int index);
