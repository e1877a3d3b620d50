/* Pixels to files, in the worker. Images are opaque 0x??RRGGBB. */
#pragma once

#include "base/image.h"
#include "media/worker.h"

#include <glib.h>

/* `rotation` is undone, so that the PNG is upright. It is made no wider than `width`, unless that
 * is 0. */
GBytes *encode_png(struct worker *worker, const struct image *image, int rotation, int width,
                   GError **error);

/* A looping GIF, written to `fd` frame by frame in constant memory. */
bool encode_gif_begin(struct worker *worker, int fd, int width, int height, double fps,
                      GError **error);
bool encode_gif_add(struct worker *worker, const struct image *image, GError **error);
bool encode_gif_end(struct worker *worker, GError **error);
