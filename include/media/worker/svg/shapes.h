/* Rewrites of what is not text, into forms that librsvg draws. */
#pragma once

#include "media/worker/source.h"

#include <libxml/tree.h>

/* transform-origin and feDropShadow. */
void svg_rewrite_shapes(xmlNode *root, const struct load_context *context);
/* An SVG that is all in the colour of the root's background, or NULL. */
GBytes *svg_background(const xmlNode *root, const struct load_context *context);
