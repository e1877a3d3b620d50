/* What one would use instead of the compositor. */
#pragma once

#include "render/fixtures.h"

/* `wave` and parallax as a GLES fragment shader on Mesa's llvmpipe, on one thread. */
bool shader_start(const struct artwork *artwork);
void shader_draw(const struct scene *scene);
void shader_read(struct image *out);

/* A melt of two stills as one cairo fill for each column. */
void cairo_melt(const struct scene *scene, const struct image *out);
