/* One slide as the screen would show it, drawn by `swelter render` from a show of its own. */
#pragma once

#include "web/content/slides.h"

/* Fails if a file of the slide that is in its folder is reached by a symbolic link. */
bool preview_check_files(const struct slides *slides, const struct slide *slide, GError **error);

/* `side` is the longer one. A PNG. */
GBytes *preview_still(const struct web_site *site, const struct slides *slides,
                      const struct slide *slide, int side, GError **error);
/* A few seconds, as a GIF. `note` is set to a code for the API, or NULL. */
GBytes *preview_moving(const struct web_site *site, const struct slides *slides,
                       const struct slide *slide, const char **note, GError **error);
