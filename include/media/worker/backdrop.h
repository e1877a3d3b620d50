/* The picture as a small, dim blur that covers the turned canvas. */
#pragma once

#include "media/worker/source.h"

bool backdrop_create(struct image *blurred, struct source *source, const struct view *view,
                     GError **error);
/* Puts it under what `image`, which covers `area` of the turned canvas, already has. */
void backdrop_lay_under(const struct image *blurred, const struct view *view, struct rect area,
                        const struct image *image);
