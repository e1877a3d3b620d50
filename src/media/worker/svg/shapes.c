#include "media/worker/svg/shapes.h"

#include "media/worker/svg/css.h"
#include "media/worker/svg/style.h"
#include "media/worker/svg/tree.h"

#include <math.h>
#include <string.h>

static double length_of(const xmlNode *node, const char *name, int axis) {
    const char *value = svg_style_own(node, name);
    return value ? css_length(value, svg_style_font_size(node), svg_style_viewport(node, axis)) : 0;
}

/* The start and size on one axis of what transform-origin is measured in. NAN if it takes drawing
 * to know. */
static void find_box(const xmlNode *node, int axis, double box[2]) {
    const char *kind = svg_style_own(node, "transform-box");
    bool is_own = svg_word_in(kind, "fill-box content-box");
    box[0] = box[1] = NAN;
    if (!is_own && !svg_word_in(kind, "stroke-box border-box")) {
        box[0] = 0;
        box[1] = svg_style_viewport(node, axis);
    } else if (is_own && svg_is_any(node, "rect image")) {
        box[0] = length_of(node, axis ? "y" : "x", axis);
        box[1] = length_of(node, axis ? "height" : "width", axis);
    } else if (is_own && svg_is_any(node, "circle ellipse")) {
        double radius = length_of(node, svg_is(node, "circle") ? "r" : axis ? "ry" : "rx", axis);
        box[0] = length_of(node, axis ? "cy" : "cx", axis) - radius;
        box[1] = 2 * radius;
    }
}

static bool find_origin(const xmlNode *node, const char *value, double origin[2]) {
    g_auto(GStrv) words = css_split(value, CSS_SPACE);
    const char *sides[] = {words[0], words[0] && words[1] ? words[1] : "center"};
    bool is_swapped = svg_word_in(sides[0], "top bottom") || svg_word_in(sides[1], "left right");
    for (int axis = 0; axis < 2; axis++) {
        const char *side = sides[is_swapped ? 1 - axis : axis];
        double box[2];
        find_box(node, axis, box);
        origin[axis] = box[0] + css_length(svg_word_in(side, "left top")       ? "0"
                                           : svg_word_in(side, "center")       ? "50%"
                                           : svg_word_in(side, "right bottom") ? "100%"
                                                                               : side,
                                           svg_style_font_size(node), box[1]);
    }
    return isfinite(origin[0]) && isfinite(origin[1]);
}

static void move_origin(xmlNode *node, const struct load_context *context) {
    const char *value = svg_style_own(node, "transform-origin");
    if (!value && !svg_style_own(node, "transform-box"))
        return;
    const char *name = svg_is(node, "pattern")                             ? "patternTransform"
                       : svg_is_any(node, "linearGradient radialGradient") ? "gradientTransform"
                                                                           : "transform";
    const char *transform = svg_style_own(node, name);
    if (svg_style_is_neutral(transform))
        return;
    double at[2];
    if (!find_origin(node, value ? value : "0 0", at)) {
        source_warn(context, "transform-origin is ignored where it depends on a shape's own size "
                             "(transform-box); give it in pixels, without transform-box");
        return;
    }
    bool is_css = svg_style_declared(node, name) != NULL;
    const char *unit = is_css ? "px" : "";
    g_autofree char *moved =
        g_strdup_printf("translate(%f%s,%f%s) %s translate(%f%s,%f%s)", at[0], unit, at[1], unit,
                        transform, -at[0], unit, -at[1], unit);
    if (is_css)
        svg_style_set(node, name, moved);
    else
        svg_set(node, name, moved);
    svg_style_set(node, "transform-origin", "0 0");
}

/* `attributes` is names and values in turn. A NULL value is left out. */
static xmlNode *add_before(xmlNode *next, const char *name, const char *const *attributes) {
    xmlNode *node = xmlNewDocNode(next->doc, next->ns, (const xmlChar *)name, NULL);
    for (; *attributes; attributes += 2)
        svg_set(node, attributes[0], attributes[1]);
    return xmlAddPrevSibling(next, node);
}

#define ADD_BEFORE(next, name, ...) add_before(next, name, (const char *const[]){__VA_ARGS__, NULL})

static const char *get_or(const xmlNode *node, const char *name, const char *otherwise) {
    return svg_get(node, name) ? svg_get(node, name) : otherwise;
}

/* Into the steps by which the standard defines it. Before 2.56, what has one is not drawn at all.
 */
static void expand_drop_shadow(xmlNode *node) {
    xmlNode *before = xmlPreviousElementSibling(node);
    while (before && !g_str_has_prefix(svg_name(before), "fe"))
        before = xmlPreviousElementSibling(before);
    if (before && !svg_get(before, "result"))
        svg_set(before, "result", "swelter-input");
    const char *input = get_or(node, "in", before ? svg_get(before, "result") : "SourceGraphic");
    ADD_BEFORE(node, "feGaussianBlur", "in", input, "stdDeviation",
               get_or(node, "stdDeviation", "2"));
    ADD_BEFORE(node, "feOffset", "dx", get_or(node, "dx", "2"), "dy", get_or(node, "dy", "2"),
               "result", "swelter-shape");
    ADD_BEFORE(node, "feFlood", "flood-color", svg_style_own(node, "flood-color"), "flood-opacity",
               svg_style_own(node, "flood-opacity"), "color", svg_style_own(node, "color"));
    ADD_BEFORE(node, "feComposite", "in2", "swelter-shape", "operator", "in", "result",
               "swelter-shadow");
    g_autofree char *kept = g_strdup(input);
    xmlNodeSetName(node, (const xmlChar *)"feComposite");
    svg_set(node, "in", kept);
    svg_set(node, "in2", "swelter-shadow");
}

void svg_rewrite_shapes(xmlNode *root, const struct load_context *context) {
    for (xmlNode *node = root; node; node = svg_next_element(root, node)) {
        move_origin(node, context);
        if (svg_is(node, "feDropShadow"))
            expand_drop_shadow(node);
    }
}

GBytes *svg_background(const xmlNode *root, const struct load_context *context) {
    const char *value = svg_style_declared(root, "background-color");
    if ((value && (strstr(value, "gradient(") || css_calls(value, "url"))) ||
        !svg_style_is_neutral(svg_style_declared(root, "background-image")))
        source_warn(context, "a CSS background that is a picture or a gradient is not drawn; put "
                             "a rectangle behind the design");
    if (svg_style_is_neutral(value) || svg_word_in(value, "transparent"))
        return NULL;
    /* Any word of the shorthand may be the colour. librsvg drops those that are not. */
    g_auto(GStrv) words = css_split(value, CSS_SPACE);
    g_autoptr(GString) style = g_string_new("fill:none");
    for (char **word = words; *word; word++) {
        if (!g_str_equal(*word, "none") && !css_calls(*word, "url"))
            g_string_append_printf(style, ";fill:%s", *word);
    }
    const char *colour = svg_style_own(root, "color");
    char *text = g_markup_printf_escaped(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1' preserveAspectRatio='none'>"
        "<rect width='1' height='1' color='%s' style='%s'/></svg>",
        colour ? colour : "black", style->str);
    return g_bytes_new_take(text, strlen(text));
}
