#include "media/worker/svg/survey.h"

#include "media/worker/svg/css.h"
#include "media/worker/svg/style.h"
#include "media/worker/svg/tree.h"

#include <string.h>

/* They count unless their value asks for nothing, since Inkscape writes many on every shape. */
static const char *const properties[] = {"alignment-baseline",
                                         "animation",
                                         "background",
                                         "background-color",
                                         "background-image",
                                         "baseline-shift",
                                         "dominant-baseline",
                                         "inline-size",
                                         "rotate",
                                         "text-decoration",
                                         "text-decoration-line",
                                         "text-transform",
                                         "textLength",
                                         "transform-box",
                                         "transform-origin",
                                         "word-spacing"};

static const char *const css_words[] = {"var(",  "light-dark(", "@",    "small",
                                        "large", "rem",         ":is(", ":where("};

static bool css_needs_styles(const char *css) {
    for (size_t i = 0; i < G_N_ELEMENTS(css_words); i++) {
        if (strcasestr(css, css_words[i]))
            return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        const char *name = properties[i];
        for (const char *at = strcasestr(css, name); at; at = strcasestr(at + 1, name)) {
            const char *colon = at + strlen(name) + strspn(at + strlen(name), CSS_SPACE);
            if (*colon != ':' || (at > css && at[-1] == '-'))
                continue;
            g_autofree char *value = g_strndup(colon + 1, strcspn(colon + 1, ";}"));
            if (!svg_style_is_neutral(g_strstrip(value)))
                return true;
        }
    }
    return false;
}

static bool attribute_needs_styles(const xmlNode *node, const char *name, const char *value) {
    if (g_str_equal(name, "style") || g_str_equal(name, "font-size"))
        return css_needs_styles(value);
    if (g_str_equal(name, "d") || g_str_equal(name, "href") || g_str_equal(name, "points"))
        return false;
    if (g_str_equal(name, "media") || (strchr(value, '(') && css_calls(value, "var light-dark")))
        return true;
    if (strlen(name) <= 2)
        return strpbrk(value, CSS_SPACE ",") && svg_is_any(node, "text tspan") &&
               svg_word_in(name, "x y dx dy");
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        if (*name == *properties[i] && g_str_equal(name, properties[i]))
            return !svg_style_is_neutral(value);
    }
    return false;
}

/* librsvg drops a line end between two words, and lays out each span of a line alone. */
static bool characters_need_styles(const xmlNode *node) {
    const char *text = (const char *)node->content;
    if (svg_is(node->parent, "style"))
        return css_needs_styles(text) || strcasestr(text, "white-space");
    if (!svg_is_any(node->parent, "text tspan"))
        return false;
    const char *start = text + strspn(text, CSS_SPACE), *line_end = strchr(start, '\n');
    if (line_end && line_end[strspn(line_end, CSS_SPACE)])
        return true;
    if (*start && node->prev)
        return true;
    return xmlNodeGetSpacePreserve(node->parent) != 1 && strstr(text, "  ") && *start &&
           svg_is(node->parent, "tspan");
}

static bool element_needs_styles(const xmlNode *node) {
    if (svg_is_any(node, "feDropShadow textPath flowRoot animate animateTransform animateMotion") ||
        (svg_is(node, "foreignObject") && !svg_get(node, "requiredExtensions")) ||
        (svg_is(node, "tspan") && !svg_get(node, "x")))
        return true;
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        if (!attribute->ns &&
            attribute_needs_styles(node, (const char *)attribute->name, svg_value(attribute)))
            return true;
    }
    const char *style = svg_is(node, "text") ? svg_get(node, "style") : NULL;
    return style && strcasestr(style, "white-space") && xmlNodeGetSpacePreserve(node) != 1;
}

bool svg_needs_styles(xmlNode *root) {
    for (const xmlNode *node = root->doc->children; node != root; node = node->next) {
        if (node->type == XML_PI_NODE && g_str_equal(svg_name(node), "xml-stylesheet"))
            return true;
    }
    for (xmlNode *node = root; node; node = svg_next(root, node, true)) {
        if (node->type == XML_ELEMENT_NODE
                ? element_needs_styles(node)
                : svg_is_characters(node) && characters_need_styles(node))
            return true;
    }
    return false;
}
