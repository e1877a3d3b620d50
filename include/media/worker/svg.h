/* Work on an SVG's XML, before librsvg sees it. */
#pragma once

#include "media/worker/source.h"

#include <libxml/tree.h>

/* The node after `node` in document order, within `root`; NULL at the end. */
xmlNode *svg_next(const xmlNode *root, xmlNode *node, bool enter);
bool svg_is(const xmlNode *node, const char *name);

/* Fills in the placeholders. Returns the texts that had any, joined, or NULL. */
char *svg_fill_text(xmlNode *root, const struct placeholder_values *values);

/* Warns of what librsvg would leave out without a word. */
void svg_check(xmlNode *root, const struct source_request *request);
