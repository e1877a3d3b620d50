/* The rules of an SVG's style sheets, with those that it imports. */
#pragma once

#include "media/worker/source.h"

#include <libxml/tree.h>

struct svg_rule {
    char *selector;
    unsigned specificity, order;
    GPtrArray *declarations;
};

struct svg_font_face {
    GPtrArray *declarations;
    char *sheet; /* the link to the file that it is in, or NULL */
};

struct svg_sheet {
    GPtrArray *rules;
    GHashTable *by_key; /* from selector_key to an array of rules */
    GPtrArray *font_faces;
    bool counts_siblings; /* a rule such as ":first-child" */
};

/* Empties the `style` elements that are for print or a dark theme, which librsvg would apply. */
struct svg_sheet *svg_sheet_read(xmlNode *root, const struct source_request *request);
void svg_sheet_free(struct svg_sheet *sheet);
/* The rules that match, the weakest first. */
GPtrArray *svg_sheet_match(const struct svg_sheet *sheet, xmlNode *node);
