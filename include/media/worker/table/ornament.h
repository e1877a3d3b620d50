/* The small drawings of each theme. */
#pragma once

#include "media/worker/table/box.h"

/* Beside the title. */
void ornament_draw_flourish(cairo_t *cairo, const struct theme *theme,
                            const struct layout_box *box);
/* Under a heading. */
void ornament_draw_underline(cairo_t *cairo, const struct theme *theme,
                             const struct layout_box *box);
