#include "media/worker/svg/tree.h"

#include <string.h>

bool svg_is(const xmlNode *node, const char *name) {
    return node && node->type == XML_ELEMENT_NODE && g_str_equal(svg_name(node), name);
}

bool svg_word_in(const char *word, const char *words) {
    size_t size = word ? strlen(word) : 0;
    for (const char *at = size ? strstr(words, word) : NULL; at; at = strstr(at + 1, word)) {
        if ((at == words || at[-1] == ' ') && (at[size] == ' ' || !at[size]))
            return true;
    }
    return false;
}

bool svg_is_any(const xmlNode *node, const char *names) {
    return node && node->type == XML_ELEMENT_NODE && svg_word_in(svg_name(node), names);
}

bool svg_is_characters(const xmlNode *node) {
    return (node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE) && node->content;
}

xmlNode *svg_next(const xmlNode *root, xmlNode *node, bool enter) {
    if (enter && node->type == XML_ELEMENT_NODE && node->children)
        return node->children;
    while (node != root && !node->next)
        node = node->parent;
    return node == root ? NULL : node->next;
}

xmlNode *svg_next_element(const xmlNode *root, xmlNode *node) {
    do
        node = svg_next(root, node, true);
    while (node && node->type != XML_ELEMENT_NODE);
    return node;
}

GPtrArray *svg_text_pieces(xmlNode *text) {
    GPtrArray *pieces = g_ptr_array_new();
    for (xmlNode *node = text; node;
         node = svg_next(text, node, node == text || svg_is_any(node, "tspan a"))) {
        if (svg_is_characters(node))
            g_ptr_array_add(pieces, node);
    }
    return pieces;
}

/* Entities were replaced as it was read, so a value is one node. */
const char *svg_value(const xmlAttr *attribute) {
    const xmlNode *text = attribute->children;
    return text && svg_is_characters(text) ? (const char *)text->content : "";
}

static xmlAttr *find(const xmlNode *node, const char *name, bool has_namespace) {
    xmlAttr *attribute = node->type == XML_ELEMENT_NODE ? node->properties : NULL;
    while (attribute && ((attribute->ns != NULL) != has_namespace ||
                         !g_str_equal((const char *)attribute->name, name)))
        attribute = attribute->next;
    return attribute;
}

const char *svg_get(const xmlNode *node, const char *name) {
    const xmlAttr *attribute = find(node, name, false);
    return attribute ? svg_value(attribute) : NULL;
}

void svg_set(xmlNode *node, const char *name, const char *value) {
    if (value)
        xmlSetNsProp(node, NULL, (const xmlChar *)name, (const xmlChar *)value);
    else
        xmlUnsetNsProp(node, NULL, (const xmlChar *)name);
}

void svg_set_number(xmlNode *node, const char *name, double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    svg_set(node, name, g_ascii_formatd(text, sizeof text, "%.9g", value));
}

const char *svg_link(const xmlNode *node) {
    const xmlAttr *old = find(node, "href", true);
    const char *link = svg_get(node, "href");
    return link ? link : old ? svg_value(old) : NULL;
}

void svg_set_link(xmlNode *node, const char *link) {
    svg_set(node, "href", link);
    xmlAttr *old = find(node, "href", true);
    if (old)
        xmlRemoveProp(old);
}

GHashTable *svg_index(xmlNode *root) {
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (xmlNode *node = root; node; node = svg_next_element(root, node)) {
        const char *id = svg_get(node, "id");
        if (id && !g_hash_table_contains(index, id))
            g_hash_table_insert(index, g_strdup(id), node);
    }
    return index;
}

xmlNode *svg_target(GHashTable *index, const xmlNode *node) {
    const char *link = svg_link(node);
    return link && *link == '#' ? g_hash_table_lookup(index, link + 1) : NULL;
}
