/* What steam adds to its haze: soft wisps that rise, and a blur where they are. */
#pragma once

#include "render/warp.h"

/* `ground` with steam within `rect`. `ground` and its `warp`, whose haze map says where the steam
 * is, were made for `readable`. The top bytes stay. */
const struct painter *steam_painter(const struct paint_context *context,
                                    const struct painter *ground, const struct warp *warp,
                                    struct rect rect, struct rect readable);
