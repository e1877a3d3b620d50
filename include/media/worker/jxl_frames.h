/* The frames of an animated JPEG XL, of which libvips 8.14 gives only the last. */
#pragma once

#include "media/worker/vips.h"

#include <stdbool.h>

/* Whether frames are missing. A cut inside the last one shows only when that is decoded. */
bool jxl_is_cut_short(GBytes *file);
/* Whether its colours are stored multiplied by its alpha. */
bool jxl_is_premultiplied(GBytes *file);
/* Each frame's milliseconds (int). Empty for a still. */
GArray *jxl_list_delays(GBytes *file);

struct jxl_frames;

/* `file` is borrowed. */
struct jxl_frames *jxl_frames_create(GBytes *file, int width, int height);
void jxl_frames_destroy(struct jxl_frames *frames);

/* Its pixels last until the next call. NULL leaves libvips's error set. */
VipsImage *jxl_frames_decode(struct jxl_frames *frames, int index);
