/* Placeholders in an SVG's text. */
#pragma once

#include "base/placeholder.h"

#include <libxml/tree.h>

/* Each text that had a placeholder gets this attribute. */
#define SVG_LIVE_MARK "data-swelter-live"

/* Values go in as text nodes, so libxml2 escapes them and none can become markup. Returns the texts
 * that had any placeholder, joined, or NULL. */
char *svg_fill_placeholders(xmlNode *root, const struct placeholder_values *values);
