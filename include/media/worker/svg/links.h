/* What an SVG's links lead to: data inside it, or files in its folder and below. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool svg_link_is_data(const char *link);
/* A link in the linked file `from`, as the SVG would write it. `from` may be NULL. */
char *svg_link_join(const char *from, const char *link);

/* The first `limit` bytes or so of what `link` names, from the file `base`. NULL sets `fault` to
 * words that can follow the link's name. */
GBytes *svg_link_read(const char *link, const char *base, size_t limit, const char **fault);
