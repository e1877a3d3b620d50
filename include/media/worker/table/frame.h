/* What each theme draws round the edges of a board. */
#pragma once

#include "media/worker/table/layout.h"

/* In units. A panel has round corners, and is seen through. */
void board_frame_draw(cairo_t *cairo, const struct layout *layout, bool is_panel);
