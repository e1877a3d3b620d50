/* A quick look for anything that librsvg may need help with. */
#pragma once

#include <libxml/tree.h>
#include <stdbool.h>

/* Most SVGs have nothing of the kind, and are spared the working out of their styles. */
bool svg_needs_styles(xmlNode *root);
