#include "media/worker/svg/variables.h"

#include "media/worker/svg/css.h"
#include "media/worker/svg/style.h"
#include "media/worker/svg/tree.h"

#include <string.h>

/* Variables can name each other in a circle, or double in length at each step. */
#define MAX_DEPTH 32
#define MAX_STEPS 256
#define MAX_VALUE_BYTES 8192
#define MAX_COPIED_BYTES ((size_t)16 << 20)
#define ELEMENT_BYTES 256

struct expansion {
    GString *text;
    int depth, steps;
};

static bool expand(struct expansion *out, const xmlNode *node, const char *value);

static bool is_computed(const char *value) {
    return css_calls(value, "var light-dark");
}

/* A variable's own variables are those of the element that declares it. */
static bool expand_variable(struct expansion *out, const xmlNode *node, const char *name,
                            const char *fallback) {
    const xmlNode *owner = node;
    const char *value = NULL;
    while (owner &&
           (!(value = svg_style_declared(owner, name)) || svg_word_in(value, "inherit unset")))
        owner = svg_style_parent(owner);
    size_t length = out->text->len;
    if (owner && !g_str_equal(value, "initial") && expand(out, owner, value))
        return true;
    g_string_truncate(out->text, length);
    return fallback && expand(out, node, fallback);
}

static bool expand(struct expansion *out, const xmlNode *node, const char *value) {
    bool valid = ++out->depth <= MAX_DEPTH && ++out->steps <= MAX_STEPS;
    while (valid && *value) {
        bool is_variable = g_ascii_strncasecmp(value, "var(", 4) == 0;
        if (!is_variable && g_ascii_strncasecmp(value, "light-dark(", 11) != 0) {
            g_string_append_c(out->text, *value++);
            valid = out->text->len <= MAX_VALUE_BYTES;
            continue;
        }
        const char *start = strchr(value, '(') + 1, *comma = css_find(start, ",)");
        const char *end = css_find(comma, ")");
        g_autofree char *first = g_strstrip(g_strndup(start, (size_t)(comma - start)));
        g_autofree char *second =
            *comma == ',' ? g_strstrip(g_strndup(comma + 1, (size_t)(end - comma - 1))) : NULL;
        valid = is_variable ? expand_variable(out, node, first, second) : expand(out, node, first);
        value = *end ? end + 1 : end;
    }
    out->depth--;
    return valid;
}

/* One that cannot be worked out counts as not set. */
static char *resolve(const xmlNode *node, const char *name, const char *value) {
    struct expansion out = {.text = g_string_new(NULL)};
    if (!expand(&out, node, value))
        g_string_assign(out.text, svg_word_in(name, "opacity stop-opacity flood-opacity") ? "1"
                                  : svg_word_in(name, "stop-color flood-color")           ? "black"
                                  : svg_word_in(name, "filter mask clip-path transform")
                                      ? "none"
                                      : "inherit");
    return g_string_free(out.text, FALSE);
}

static void resolve_font_size(xmlNode *node, const xmlNode *root) {
    static const char *const sizes[][2] = {
        {"xx-small", "9px"}, {"x-small", "10px"},  {"small", "13px"},  {"large", "18px"},
        {"x-large", "24px"}, {"xx-large", "32px"}, {"medium", "16px"}, {"xxx-large", "48px"}};
    const char *value = svg_style_own(node, "font-size");
    if (value && g_str_has_suffix(value, "rem")) {
        bool is_set = node != root && svg_style_own(root, "font-size");
        g_autofree char *size = g_strdup_printf(
            "%gpx", g_ascii_strtod(value, NULL) * (is_set ? svg_style_font_size(root) : 16));
        svg_style_set(node, "font-size", size);
        return;
    }
    for (size_t i = 0; value && i < G_N_ELEMENTS(sizes); i++) {
        if (g_str_equal(value, sizes[i][0])) {
            svg_style_set(node, "font-size", sizes[i][1]);
            return;
        }
    }
}

static bool is_computed_attribute(const xmlAttr *attribute) {
    return !attribute->ns && is_computed(svg_value(attribute)) &&
           !svg_word_in((const char *)attribute->name, "style href id class");
}

static void resolve_element(xmlNode *node) {
    g_autofree const char **names = svg_style_names(node);
    for (const char **name = names; *name; name++) {
        const char *value = svg_style_declared(node, *name);
        if (g_str_has_prefix(*name, "--") || !is_computed(value))
            continue;
        g_autofree char *plain = resolve(node, *name, value);
        svg_style_set(node, *name, plain);
    }
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        const char *name = (const char *)attribute->name;
        g_autofree char *plain =
            is_computed_attribute(attribute) ? resolve(node, name, svg_value(attribute)) : NULL;
        if (plain)
            svg_set(node, name, plain);
    }
}

/* How much a copy of `top` takes, or 0 if it can do without one. */
static size_t size_of_copy(xmlNode *top) {
    size_t size = 0;
    bool varies = false;
    for (xmlNode *node = top; node; node = svg_next(top, node, true)) {
        size += ELEMENT_BYTES + (svg_is_characters(node) ? strlen((char *)node->content) : 0);
        if (node->type != XML_ELEMENT_NODE)
            continue;
        varies = varies || svg_is(node, "use");
        for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
            size += strlen(svg_value(attribute));
            varies = varies || is_computed_attribute(attribute);
        }
        g_autofree const char **names = svg_style_names(node);
        for (const char **name = names; *name; name++) {
            size += strlen(svg_style_declared(node, *name));
            varies = varies || is_computed(svg_style_declared(node, *name));
        }
    }
    return varies ? size : 0;
}

static bool has_variables(const xmlNode *node) {
    g_autofree const char **names = svg_style_names(node);
    const char **name = names;
    while (*name && !g_str_has_prefix(*name, "--"))
        name++;
    return *name != NULL;
}

/* Whether an element other than the root gives it a variable. */
static bool is_in_scope(const xmlNode *node) {
    while (svg_style_parent(node) && !has_variables(node))
        node = svg_style_parent(node);
    return svg_style_parent(node) != NULL;
}

/* `originals` leads from each copy to what it is a copy of. */
static bool is_inside(const xmlNode *node, const xmlNode *target, GHashTable *originals) {
    while (node && node != target && g_hash_table_lookup(originals, node) != target)
        node = svg_style_parent(node);
    return node != NULL;
}

static xmlNode *give_copy(xmlNode *use, xmlNode *target, xmlNode *store, GPtrArray *styles) {
    xmlNode *copy = xmlDocCopyNode(target, store->doc, 1);
    for (xmlNode *from = target, *to = copy; from && to;
         from = svg_next_element(target, from), to = svg_next_element(copy, to))
        svg_style_copy(styles, from, to);
    xmlAddChild(store, copy);
    svg_style_set_parent(copy, use);
    g_autofree char *link = g_strdup_printf("#swelter-copy-%u", styles->len);
    svg_set(copy, "id", link + 1);
    svg_set_link(use, link);
    return copy;
}

/* What a `use` shows takes its variables from the `use`, so it needs a copy of its own. */
static void copy_used(xmlNode *root, GPtrArray *styles, const struct load_context *context) {
    g_autoptr(GHashTable) index = svg_index(root);
    g_autoptr(GHashTable) originals = g_hash_table_new(NULL, NULL);
    xmlNode *store = NULL;
    size_t total = 0;
    for (xmlNode *node = root; node; node = svg_next_element(root, node)) {
        xmlNode *target = svg_is(node, "use") ? svg_target(index, node) : NULL;
        bool differs = target && !is_inside(node, target, originals) &&
                       (is_in_scope(node) || is_in_scope(target->parent));
        size_t size = differs ? size_of_copy(target) : 0;
        total += size;
        if (total > MAX_COPIED_BYTES) {
            source_warn(context, "too many clones (use) have CSS variables of their own, so some "
                                 "lose them; unlink the clones");
            return;
        }
        if (size > 0 && !store)
            store = xmlNewChild(root, root->ns, (const xmlChar *)"defs", NULL);
        if (size > 0)
            g_hash_table_insert(originals, give_copy(node, target, store, styles), target);
    }
}

void svg_resolve_values(xmlNode *root, GPtrArray *styles, const struct load_context *context) {
    copy_used(root, styles, context);
    for (xmlNode *node = root; node; node = svg_next_element(root, node)) {
        resolve_element(node);
        resolve_font_size(node, root);
    }
}
