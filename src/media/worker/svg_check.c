#include "media/worker/svg.h"
#include "media/worker/text.h"

#include <librsvg/rsvg.h>
#include <stdlib.h>
#include <string.h>

static const char *const lost_elements[][2] = {
    {"foreignObject", "HTML inside an SVG (foreignObject) is not drawn"},
    {"flowRoot", "flowed text (flowRoot) is not drawn; convert it to plain text"},
    {"textPath", "text on a path (textPath) is not drawn; convert it to outlines"},
    {"animate", "SVG animation is not played"},
    {"animateTransform", "SVG animation is not played"},
    {"animateMotion", "SVG animation is not played"},
    {"script", "scripts are not run"},
};

/* Matched against "name:value", for attributes and CSS alike. */
static const char *const lost_properties[][2] = {
    {"\\binline-size\\s*:\\s*[0-9.]*[1-9]", "inline-size is ignored, so the text does not wrap"},
    {"\\bshape-inside\\s*:\\s*url", "shape-inside is ignored, so the text does not wrap"},
    {"\\btextLength\\s*:", "textLength is ignored"},
#if !LIBRSVG_CHECK_VERSION(2, 60, 0)
    {"\\bdominant-baseline\\s*:\\s*+(?!auto|alphabetic)",
     "dominant-baseline is ignored, so the text sits on its baseline"},
#endif
};

static void check_style(const char *style, bool has_text, const struct load_context *context) {
    for (size_t i = 0; i < G_N_ELEMENTS(lost_properties); i++) {
        if (g_regex_match_simple(lost_properties[i][0], style, 0, 0))
            source_warn(context, "%s", lost_properties[i][1]);
    }
    g_auto(GStrv) parts =
        g_regex_split_simple("font-family\\s*:\\s*['\"]?([^,;}'\"]+)", style, 0, 0);
    for (guint i = 1; has_text && i < g_strv_length(parts); i += 2)
        font_check(g_strstrip(parts[i]), context);
}

static void check_link(const char *link, const struct source_request *request) {
    if (g_str_has_prefix(link, "data:") || *link == '#')
        return;
    g_autofree char *base = g_filename_to_uri(request->path, NULL, NULL);
    g_autofree char *address =
        g_uri_resolve_relative(base, link, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *path = address ? g_filename_from_uri(address, NULL, NULL) : NULL;
    g_autofree char *folder = g_path_get_dirname(request->path);
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *inside = g_build_filename(real_folder, "/", NULL);
    if (path && !real)
        source_warn(request->context, "the linked picture \"%.200s\" is missing", link);
    else if (!real || !g_str_has_prefix(real, inside))
        source_warn(
            request->context,
            "the linked picture \"%.200s\" is not drawn; embed it, or keep it in the SVG's folder",
            link);
}

static bool holds_text(xmlNode *root) {
    xmlNode *node = root;
    while (node && !svg_is(node, "text"))
        node = svg_next(root, node, true);
    return node != NULL;
}

static bool is_in_text(const xmlNode *node) {
    while (node && !svg_is(node, "text"))
        node = node->parent;
    return node != NULL;
}

static void check_element(xmlNode *node, bool document_has_text,
                          const struct source_request *request) {
    const struct load_context *context = request->context;
    for (size_t i = 0; i < G_N_ELEMENTS(lost_elements); i++) {
        /* A switch passes over what needs an extension, and has something else to draw. */
        if (svg_is(node, lost_elements[i][0]) &&
            !xmlHasProp(node, (const xmlChar *)"requiredExtensions"))
            source_warn(context, "%s", lost_elements[i][1]);
    }
    if (svg_is(node, "style")) {
        xmlChar *css = xmlNodeGetContent(node);
        check_style(css ? (const char *)css : "", document_has_text, context);
        xmlFree(css);
    }
    /* Editors leave font settings behind on shapes that once were text. */
    bool styles_text = is_in_text(node) || holds_text(node);
    for (xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        const char *name = (const char *)attribute->name;
        xmlChar *content = xmlNodeGetContent((xmlNode *)attribute);
        const char *value = content ? (const char *)content : "";
        g_autofree char *style = styles_text ? g_strconcat(name, ":", value, NULL) : NULL;
        if (svg_is(node, "image") && g_str_equal(name, "href"))
            check_link(value, request);
        else if (style)
            check_style(style, true, context);
        xmlFree(content);
    }
}

void svg_check(xmlNode *root, const struct source_request *request) {
    bool has_text = holds_text(root);
    for (xmlNode *node = root; node; node = svg_next(root, node, true)) {
        if (node->type == XML_ELEMENT_NODE)
            check_element(node, has_text, request);
    }
}
