/* librsvg blurs only what is inside the picture, so a glow that comes from outside it fades. */
#pragma once

#include "media/worker/source.h"

#include <libxml/tree.h>

/* Grows the viewBox of an SVG that has such a glow. Returns the share of its width and height that
 * was added on each side, or 0. */
double svg_add_margin(xmlNode *root, const struct source_request *request);
