/* The value that CSS gives each property of each element. */
#pragma once

#include "media/worker/svg/sheet.h"

/* The functions that make a colour which librsvg cannot read. */
#define SVG_NEW_COLOURS "color color-mix oklch oklab lab lch hwb"

/* Gives every element its style, which lasts as long as the array that is returned. */
GPtrArray *svg_styles_create(xmlNode *root, const struct svg_sheet *sheet);
/* Gives `copy` the style of `original`, written out, since it may not match the same rules. */
void svg_style_copy(GPtrArray *styles, const xmlNode *original, xmlNode *copy);
/* Writes its style out, and undoes the rules that match it only since the tree has changed. */
void svg_style_keep(xmlNode *node, const struct svg_sheet *sheet);
/* False for an element that was added later. */
bool svg_style_exists(const xmlNode *node);

/* The element that it inherits from, or NULL. */
xmlNode *svg_style_parent(const xmlNode *node);
void svg_style_set_parent(xmlNode *node, xmlNode *parent);

/* The names of the properties that CSS sets on it. The array is the caller's. */
const char **svg_style_names(const xmlNode *node);
/* Each gives NULL for no value: from CSS; from CSS or an attribute; from those or an ancestor's. */
const char *svg_style_declared(const xmlNode *node, const char *name);
const char *svg_style_own(const xmlNode *node, const char *name);
const char *svg_style_inherited(const xmlNode *node, const char *name);
/* Overrides a value, for librsvg too. */
void svg_style_set(xmlNode *node, const char *name, const char *value);

/* Whether a value is one of those that ask for nothing, such as "none" and "0px", or NULL. */
bool svg_style_is_neutral(const char *value);
/* Whether neither it nor an ancestor has "display: none". */
bool svg_style_is_displayed(const xmlNode *node);
double svg_style_font_size(const xmlNode *node);
/* What 100% is across (0) or down (1), or NAN. */
double svg_style_viewport(const xmlNode *node, int axis);
