/* Small PNGs of slides, kept in the state folder up to a bound. */
#pragma once

#include "web/content/slides.h"

/* `stamp` is the slide's, and `side` the longer one. */
GBytes *thumbnail_get(const struct web_site *site, const struct slides *slides,
                      const struct slide *slide, const char *stamp, int side, GError **error);
