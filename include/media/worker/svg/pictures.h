/* The pictures in an SVG. Those that librsvg would lose or draw wrongly become PNGs. */
#pragma once

#include "media/worker/source.h"

#include <libxml/tree.h>

/* Sets `changed` if it changes anything. It fails only for a reason that may pass. With
 * `tries_all`, those that look right are decoded too, to find the damaged ones. */
bool svg_prepare_pictures(xmlNode *root, const struct source_request *request, bool tries_all,
                          bool *changed, GError **error);
