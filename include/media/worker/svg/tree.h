/* Ways through an SVG's elements and attributes. */
#pragma once

#include <glib.h>
#include <libxml/tree.h>
#include <stdbool.h>

static inline const char *svg_name(const xmlNode *node) {
    return (const char *)node->name;
}

bool svg_is(const xmlNode *node, const char *name);
/* Whether `word` is one of `words`, which have a space between them. It may be NULL. */
bool svg_word_in(const char *word, const char *words);
bool svg_is_any(const xmlNode *node, const char *names);
bool svg_is_characters(const xmlNode *node);

/* The node after `node` in document order, within `root`; NULL at the end. */
xmlNode *svg_next(const xmlNode *root, xmlNode *node, bool enter);
xmlNode *svg_next_element(const xmlNode *root, xmlNode *node);
/* The nodes that hold the characters which a text element shows. */
GPtrArray *svg_text_pieces(xmlNode *text);

/* Values are borrowed until the attribute is set again. */
const char *svg_value(const xmlAttr *attribute);
/* Of an attribute in no namespace, or NULL. */
const char *svg_get(const xmlNode *node, const char *name);
/* NULL removes it. */
void svg_set(xmlNode *node, const char *name, const char *value);
void svg_set_number(xmlNode *node, const char *name, double value);
/* Its href or xlink:href, or NULL. */
const char *svg_link(const xmlNode *node);
void svg_set_link(xmlNode *node, const char *link);

/* From each id to the first element that has it. */
GHashTable *svg_index(xmlNode *root);
/* The element of this document that `node` links to, or NULL. */
xmlNode *svg_target(GHashTable *index, const xmlNode *node);
