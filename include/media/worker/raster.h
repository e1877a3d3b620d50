/* The insides of the raster module. */
#pragma once

#include "media/worker/source.h"

#include <vips/vips.h>

/* A name of our own, since only later versions of libvips define this for theirs. */
typedef VipsImage Vips;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vips, g_object_unref)

struct raster {
    struct source source;
    GMappedFile *file;
    VipsSource *input;
    char *options;
    bool converts_colour, is_rgb, is_cmyk, inverts_ink;
    struct animation *animation;
};

/* Turns libvips's last error into `error`, and returns false. */
bool raster_failed(GError **error);

/* Sets `animation`, the motion and the length, if `header` is of an animated GIF or WebP. */
void animation_init(struct raster *raster, VipsImage *header, bool is_webp);
void animation_destroy(struct animation *animation);
bool animation_go_to(struct source *source, usec time, bool hurry, GError **error);
/* The current frame at its own size. The caller unrefs it. */
VipsImage *animation_frame(struct raster *raster, GError **error);
