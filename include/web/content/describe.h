/* Playlists and slides as the API gives them. */
#pragma once

#include "web/content/slides.h"

json_t *describe_folders(const struct live_show *live);
json_t *describe_slides(const struct slides *slides);
json_t *describe_slide(const struct slides *slides, const struct slide *slide);
/* Changes when the slide's thumbnail does. The caller frees it. */
char *slide_stamp(const struct slides *slides, const struct slide *slide);
