/* Writes out the values that librsvg cannot work out: var(), light-dark() and named font sizes. */
#pragma once

#include "media/worker/source.h"

#include <libxml/tree.h>

/* `styles` is from svg_styles_create. */
void svg_resolve_values(xmlNode *root, GPtrArray *styles, const struct load_context *context);
