/* Animated GIF and WebP, decoded one frame at a time. */
#pragma once

#include "media/worker/source.h"

#include <vips/vips.h>

/* A name of our own, since only later versions of libvips define this for theirs. */
typedef VipsImage Vips;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vips, g_object_unref)

struct animation;

/* All of it is borrowed for the animation's life. */
struct animation_file {
    GMappedFile *bytes;
    VipsSource *input;
    const char *options; /* for libvips's loader */
    bool is_webp;
};

/* NULL if `header` has only one frame. Else it sets the motion and the times of `source`, now and
 * at each animation_go_to. */
struct animation *animation_create(struct source *source, const struct animation_file *file,
                                   VipsImage *header);
void animation_destroy(struct animation *animation);

void animation_go_to(struct animation *animation, usec time);
/* The current frame at its own size, which the caller unrefs. NULL leaves libvips's error set. */
VipsImage *animation_frame(struct animation *animation);
