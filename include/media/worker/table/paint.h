/* Paints the boxes of a page, all but the logo. */
#pragma once

#include "media/worker/table/box.h"

/* In units. */
void boxes_paint(cairo_t *cairo, const struct theme *theme, const GArray *boxes);
