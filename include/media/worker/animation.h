/* Animated GIF, WebP and JPEG XL, decoded one frame at a time. */
#pragma once

#include "media/worker/source.h"
#include "media/worker/still.h"

struct animation;

/* NULL if `still`, which it borrows, has only one frame. Else it sets the motion and the times of
 * `source`, now and at each animation_go_to. */
struct animation *animation_create(struct source *source, const struct still *still);
void animation_destroy(struct animation *animation);

void animation_go_to(struct animation *animation, usec time);
/* The current frame at its own size, which the caller unrefs. NULL leaves libvips's error set. */
VipsImage *animation_frame(struct animation *animation);
