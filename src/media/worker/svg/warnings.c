#include "media/worker/svg/warnings.h"

#include "media/worker/svg/css.h"
#include "media/worker/svg/fonts.h"
#include "media/worker/svg/style.h"
#include "media/worker/svg/text_font.h"
#include "media/worker/svg/text_places.h"
#include "media/worker/svg/tree.h"
#include "media/worker/text.h"

#include <fontconfig/fontconfig.h>
#include <librsvg/rsvg.h>
#include <math.h>
#include <string.h>

#define AS_PNG "export the design as PNG"
#define AS_CLIP "export it as a video"
#define AS_ATTRIBUTE "write it in a transform attribute"

/* Debian 13's is the first that was seen to do some things. The library may be newer than its
 * headers were. */
static bool is_old_library(void) {
    return rsvg_major_version == 2 && rsvg_minor_version < 60;
}

static const char *const lost_elements[][2] = {
    {"foreignObject",
     "HTML inside an SVG (foreignObject) is not drawn; in draw.io, turn off Word Wrap and "
     "Formatted Text; in Figma, remove background blurs and angular gradients; or " AS_PNG},
    {"flowRoot", "flowed text (flowRoot) is not drawn; in Inkscape, use Text, Convert to Text"},
    {"textPath", "text on a path (textPath) is not drawn; " SVG_OUTLINES},
    {"tref", "tref is obsolete, and is not drawn as in a browser; type the text itself"},
    {"animate animateTransform animateMotion animateColor set",
     "SVG animation is not played; " AS_CLIP},
    {"feSpotLight", "a spot light filter (feSpotLight) may be drawn wrongly; " AS_PNG},
    {"script", "scripts are not run; " AS_PNG},
    {"meshgradient hatch", "mesh gradients and hatches are not drawn; " AS_PNG},
    {"font", "SVG fonts are not used; embed the font as WOFF, or " SVG_OUTLINES},
};

/* From CSS, on any element, unless the value asks for nothing. */
static const char *const lost_properties[][2] = {
    {"animation animation-name", "CSS animation is not played; " AS_CLIP},
    {"rotate scale translate offset-path", "the CSS properties rotate, scale, translate and "
                                           "offset-path are ignored; " AS_ATTRIBUTE},
    {"mask-image -webkit-mask-image", "mask-image is ignored; use the mask attribute"},
    {"backdrop-filter", "a background blur (backdrop-filter) is ignored; " AS_PNG},
};

/* These are inherited, and matter only where there are letters. */
static const char *const lost_text_properties[] = {"font-feature-settings",
                                                   "font-variation-settings",
                                                   "font-size-adjust",
                                                   "font-variant-caps",
                                                   "font-variant-ligatures",
                                                   "font-variant-numeric",
                                                   "font-variant-position",
                                                   "text-shadow",
                                                   "kerning"};

static bool is_blank(const xmlNode *node) {
    const char *text = (const char *)node->content;
    return !text[strspn(text, CSS_SPACE)];
}

static bool holds_letters(xmlNode *top) {
    xmlNode *node = top;
    while (node && !(svg_is_characters(node) && !is_blank(node)))
        node = svg_next(top, node, true);
    return node != NULL;
}

static xmlNode *referred(GHashTable *index, const char *value) {
    g_autofree char *link = value ? css_url(value) : NULL;
    return link && *link == '#' ? g_hash_table_lookup(index, link + 1) : NULL;
}

static bool has_child(const xmlNode *parent, const char *names) {
    const xmlNode *child = parent ? parent->children : NULL;
    while (child && !svg_is_any(child, names))
        child = child->next;
    return child != NULL;
}

static void check_value(const char *name, const char *value, const struct load_context *context) {
    if (g_str_has_prefix(name, "--") || g_str_has_prefix(name, "data-") ||
        svg_word_in(name, "d style href id class content points"))
        return;
    if (css_calls(value, SVG_NEW_COLOURS))
        source_warn(context, "colours such as oklch(), color() and color-mix() are ignored; export "
                             "in sRGB, with colours such as #c82828");
    if (css_calls(value, "calc min max clamp"))
        source_warn(context, "calc() and the like are ignored; write the result as a number");
    if (svg_word_in(name, "x y width height r rx ry cx cy font-size stroke-width") &&
        isnan(css_length(value, 1, 1)) && g_regex_match_simple("^[0-9.]+[a-zA-Z]+$", value, 0, 0))
        source_warn(context, "units such as vw, vh, rem and ch are ignored; use px or %%");
    if (g_str_equal(name, "clip-path") &&
        css_calls(value, "circle ellipse inset polygon path rect"))
        source_warn(context, "a CSS shape in clip-path is ignored; use a clipPath element");
    if (g_str_equal(name, "transform") &&
        (strchr(value, '%') || css_calls(value, "translate3d translatez scale3d rotate3d rotatex "
                                                "rotatey rotatez matrix3d perspective")))
        source_warn(context, "a CSS transform in 3D or with percentages is ignored; " AS_ATTRIBUTE);
    if (g_str_equal(name, "mix-blend-mode") && g_str_has_prefix(value, "plus-"))
        source_warn(context, "the blend modes Plus Lighter and Plus Darker are ignored; choose "
                             "Screen or Multiply");
    if (svg_word_in(name, "in in2") &&
        svg_word_in(value, "BackgroundImage BackgroundAlpha FillPaint StrokePaint"))
        source_warn(context, "a filter that reads %s is not drawn as in a browser; " AS_PNG, value);
    if (g_str_equal(name, "systemLanguage"))
        source_warn(context, "parts for one language (systemLanguage) follow the box's locale, "
                             "and may be left out; keep one language in each file");
    if (g_str_equal(name, "vector-effect") && strstr(value, "non-scaling") && is_old_library())
        source_warn(context, "non-scaling-stroke is ignored; convert the strokes to outlines");
}

static void check_values(const xmlNode *node, const struct load_context *context) {
    g_autofree const char **names = svg_style_names(node);
    for (const char **name = names; *name; name++) {
        const char *value = svg_style_declared(node, *name);
        check_value(*name, value, context);
        for (size_t i = 0; i < G_N_ELEMENTS(lost_properties); i++) {
            if (svg_word_in(*name, lost_properties[i][0]) && !svg_style_is_neutral(value))
                source_warn(context, "%s", lost_properties[i][1]);
        }
    }
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        const char *name = (const char *)attribute->name;
        if (!attribute->ns && !svg_style_declared(node, name))
            check_value(name, svg_value(attribute), context);
    }
    const char *path = svg_style_declared(node, "d");
    if (path && !svg_get(node, "d"))
        source_warn(context, "a path's shape in CSS is ignored; write it in the d attribute");
}

/* Baselines are worked out where the text is written, and not for each `use` of it. */
static bool moves_baseline(const xmlNode *use, xmlNode *target) {
    const xmlNode *home = target ? svg_style_parent(target) : NULL;
    if (!home)
        return false;
    bool gives_baseline = svg_style_inherited(use, "dominant-baseline") !=
                          svg_style_inherited(home, "dominant-baseline");
    bool gives_size = svg_style_font_size(use) != svg_style_font_size(home);
    for (xmlNode *node = target; node && (gives_baseline || gives_size);
         node = svg_next_element(target, node)) {
        if (!svg_is_any(node, "text tspan"))
            continue;
        const char *baseline = svg_style_inherited(node, "dominant-baseline");
        if (gives_baseline && !baseline &&
            !svg_style_is_neutral(svg_style_inherited(use, "dominant-baseline")))
            return true;
        if (gives_size &&
            svg_style_inherited(node, "font-size") == svg_style_inherited(home, "font-size") &&
            !(svg_style_is_neutral(baseline) &&
              svg_style_is_neutral(svg_style_own(node, "alignment-baseline"))))
            return true;
    }
    return false;
}

static void check_use(const xmlNode *node, xmlNode *target, const struct load_context *context) {
    bool has_size = svg_get(node, "width") || svg_get(node, "height");
    bool loses_size =
        svg_is(target, "svg") || (svg_is(target, "symbol") && !svg_get(target, "viewBox") &&
                                  !svg_word_in(svg_style_own(target, "overflow"), "visible auto"));
    bool loses_opacity =
        svg_is(target, "symbol") && css_length(svg_style_own(target, "opacity"), 1, 1) < 1;
    if ((has_size && loses_size) || (loses_opacity && is_old_library()))
        source_warn(context, "a symbol's size or opacity is ignored; unlink it (Inkscape: Edit, "
                             "Clone, Unlink Clone; Illustrator: Break Link to Symbol)");
    if (moves_baseline(node, target))
        source_warn(context,
                    "a text that takes its size or baseline from a clone (use) is too high or "
                    "low; set font-size and dominant-baseline on the text itself");
}

/* librsvg joins a clip's shapes into one path, with one rule, and measures its box unturned. */
static bool clips_wrongly(xmlNode *node, GHashTable *index) {
    const xmlNode *clip = referred(index, svg_style_own(node, "clip-path"));
    if (clip && (svg_is(node, "clipPath") || svg_is(node->parent, "clipPath")))
        return true;
    if (clip && svg_word_in(svg_get(clip, "clipPathUnits"), "objectBoundingBox")) {
        const char *transform = svg_style_own(node, "transform");
        return transform && strstr(transform, "rotate");
    }
    return svg_is(node->parent, "clipPath") &&
           (xmlPreviousElementSibling(node) || xmlNextElementSibling(node)) &&
           svg_word_in(svg_style_inherited(node, "clip-rule"), "evenodd");
}

static bool takes_context_paint(xmlNode *top, const char *paint) {
    xmlNode *node = top;
    while (node && !svg_word_in(svg_style_own(node, "fill"), paint) &&
           !svg_word_in(svg_style_own(node, "stroke"), paint))
        node = svg_next_element(top, node);
    return node != NULL;
}

/* librsvg lays a gradient or a pattern out anew for each shape that takes it in this way. */
static bool hands_on_gradient(xmlNode *node, GHashTable *index, const char *name,
                              const char *paint) {
    static const char *const markers[] = {"marker", "marker-start", "marker-mid", "marker-end"};
    if (!svg_is_any(node, "use path line polyline polygon") ||
        !referred(index, svg_style_inherited(node, name)))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
        if (takes_context_paint(referred(index, svg_style_inherited(node, markers[i])), paint))
            return true;
    }
    return takes_context_paint(svg_target(index, node), paint);
}

static void check_structure(xmlNode *node, GHashTable *index, const struct load_context *context) {
    if (svg_is(node, "use"))
        check_use(node, svg_target(index, node), context);
    if (svg_is_any(node, "linearGradient radialGradient") && svg_link(node) &&
        *svg_link(node) == '#' &&
        !svg_is_any(svg_target(index, node), "linearGradient radialGradient"))
        source_warn(context, "a gradient that links to a missing one is not drawn; apply it again");
    if (clips_wrongly(node, index))
        source_warn(context, "a clip that is itself clipped, turned, or made of several shapes "
                             "may be drawn wrongly; make it one plain path, or " AS_PNG);
    if (hands_on_gradient(node, index, "fill", "context-fill") ||
        hands_on_gradient(node, index, "stroke", "context-stroke"))
        source_warn(context, "a gradient or a pattern is misplaced in a marker or a clone "
                             "(context-fill, context-stroke); use a plain colour, or " AS_PNG);
    if (svg_is(node, "feImage") && svg_target(index, node))
        source_warn(context,
                    "a filter that draws another element (feImage) may misplace it; " AS_PNG);
    if (svg_is(node, "image") && is_old_library() &&
        svg_word_in(svg_style_inherited(node, "image-rendering"), "pixelated crisp-edges"))
        source_warn(context, "image-rendering is ignored, so an enlarged picture is blurred; use a "
                             "larger picture, or shapes");
    const char *link = svg_is(node, "use") ? svg_link(node) : NULL;
    if (link && strstr(link, "://"))
        source_warn(context, "the linked drawing \"%.200s\" is left out; embed it", link);
}

static bool turns_letters(const xmlNode *node) {
    const char *list = svg_get(node, "rotate");
    return list && strpbrk(list, "123456789");
}

static void check_text_element(xmlNode *node, GHashTable *index,
                               const struct load_context *context) {
    if (turns_letters(node))
        source_warn(context,
                    "letters that are turned one by one (rotate) stay upright; " SVG_OUTLINES);
    if (css_length(svg_get(node, "textLength"), 1, 1) > 0)
        source_warn(context, "textLength is ignored; " SVG_OUTLINES);
    if (svg_is(node, "text") && !svg_style_is_neutral(svg_style_own(node, "baseline-shift")))
        source_warn(context,
                    "programs disagree on a baseline-shift of a whole text; move it instead");
    /* Inkscape writes the lines out too, each with its place. */
    const xmlNode *line = xmlFirstElementChild(node);
    if (!line || !svg_get(line, "y")) {
        if (!svg_style_is_neutral(svg_style_own(node, "inline-size")))
            source_warn(context, "inline-size is ignored, so the text does not wrap; in Inkscape, "
                                 "use Text, Convert to Text");
        if (!svg_style_is_neutral(svg_style_own(node, "shape-inside")))
            source_warn(context, "shape-inside is ignored, so the text does not wrap; in Inkscape, "
                                 "use Text, Convert to Text");
    }
    const xmlNode *filter = referred(index, svg_style_own(node, "filter"));
    if (svg_is(node, "tspan") && (filter || css_length(svg_style_own(node, "opacity"), 1, 1) < 1 ||
                                  referred(index, svg_style_own(node, "mask")) ||
                                  referred(index, svg_style_own(node, "clip-path"))))
        source_warn(context, "opacity, a filter, a mask or a clip on part of a text (tspan) is "
                             "ignored; make that part a text of its own");
    if (has_child(filter, "feFlood") &&
        !has_child(filter, "feGaussianBlur feOffset feMorphology") &&
        !svg_word_in(svg_get(filter, "filterUnits"), "userSpaceOnUse"))
        source_warn(context, "a filter that fills a text's box fills less than in a browser; put a "
                             "rectangle behind the text");
}

/* librsvg stretches it over the letters' ink, and a browser over the whole height of the line. */
static bool varies_down_box(const xmlNode *gradient) {
    if (!gradient || svg_word_in(svg_get(gradient, "gradientUnits"), "userSpaceOnUse"))
        return false;
    const char *top = svg_get(gradient, "y1"), *bottom = svg_get(gradient, "y2");
    return svg_is(gradient, "radialGradient") ||
           css_length(top ? top : "0", 1, 1) != css_length(bottom ? bottom : "0", 1, 1);
}

static void check_decoration(const xmlNode *parent, const struct load_context *context) {
    for (const xmlNode *node = parent; node; node = svg_style_parent(node)) {
        const char *value = svg_style_own(node, "text-decoration");
        if (svg_style_is_neutral(value))
            continue;
        /* The difference is a twentieth of the letters' size, so it shows only in a heading. */
        if (svg_style_font_size(parent) > svg_style_viewport(parent, 1) / 10)
            source_warn(context, "the line under or through large text is thinner than in Chrome; "
                                 "draw it as a line");
        const char *stroke = svg_style_inherited(parent, "stroke");
        if (g_strcmp0(svg_style_inherited(node, "fill"), svg_style_inherited(parent, "fill")) !=
                0 ||
            !svg_style_is_neutral(stroke) ||
            !svg_style_is_neutral(svg_style_inherited(node, "stroke")) ||
            g_regex_match_simple("wavy|dotted|dashed|double|overline|#|rgb", value, 0, 0))
            source_warn(context, "a line under, over or through text (text-decoration) is plain, "
                                 "and in the letters' own colours; draw it as a line");
    }
}

static bool has_loose_accent(const xmlNode *piece) {
    const char *text = (const char *)piece->content;
    const char *x = svg_get(piece->parent, "x"), *y = svg_get(piece->parent, "y");
    bool has_list = (x && strpbrk(x, " ,")) || (y && strpbrk(y, " ,"));
    while (has_list && *text && !g_unichar_ismark(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return g_unichar_ismark(g_utf8_get_char(text));
}

static void check_letters(const xmlNode *piece, GHashTable *index,
                          const struct load_context *context) {
    const xmlNode *parent = piece->parent;
    const char *text = (const char *)piece->content;
    for (size_t i = 0; i < G_N_ELEMENTS(lost_text_properties); i++) {
        if (!svg_style_is_neutral(svg_style_inherited(parent, lost_text_properties[i])))
            source_warn(context, "%s is ignored; " SVG_OUTLINES, lost_text_properties[i]);
    }
    if (svg_word_in(svg_style_inherited(parent, "font-kerning"), "none"))
        source_warn(context, "font-kerning is ignored; " SVG_OUTLINES);
    if (svg_word_in(svg_style_inherited(parent, "text-rendering"), "optimizeSpeed"))
        source_warn(context, "text-rendering: optimizeSpeed makes letters jagged; remove it");
    if (svg_text_is_vertical(parent))
        source_warn(context, "vertical text (writing-mode) may be misplaced; " SVG_OUTLINES);
    if (svg_text_is_right_to_left(text) &&
        !svg_style_is_neutral(svg_style_inherited(parent, "letter-spacing")))
        source_warn(context, "letter-spacing breaks up right-to-left text; set it to 0");
    if (has_loose_accent(piece))
        source_warn(context,
                    "an accent with a style or a place of its own is misplaced; " SVG_OUTLINES);
    if (css_length(svg_style_inherited(parent, "font-size"), 1, 1) < 0)
        source_warn(context, "a font-size is below 0; give the text a size");
    /* The letters' outlines are rounded to 1/256 of a unit before they are scaled. */
    if (svg_style_font_size(parent) > 0 && svg_style_font_size(parent) <= 1)
        source_warn(context, "letters with a font-size of 1 or less are misshapen when they are "
                             "enlarged; set the document's units to pixels, or " SVG_OUTLINES);
    if (varies_down_box(referred(index, svg_style_inherited(parent, "fill"))) ||
        varies_down_box(referred(index, svg_style_inherited(parent, "stroke"))))
        source_warn(context,
                    "a gradient on text is squeezed to the letters' height; " SVG_OUTLINES);
    check_decoration(parent, context);
}

static void check_element(xmlNode *node, GHashTable *index, const struct load_context *context) {
    /* A switch passes over what needs an extension, and has something else to draw. Inkscape leaves
     * frames behind that have no text. */
    bool is_harmless = svg_get(node, "requiredExtensions") ||
                       (svg_is(node, "flowRoot") && node->children && !holds_letters(node));
    for (size_t i = 0; i < G_N_ELEMENTS(lost_elements) && !is_harmless; i++) {
        if (svg_is_any(node, lost_elements[i][0]))
            source_warn(context, "%s", lost_elements[i][1]);
    }
    check_values(node, context);
    check_structure(node, index, context);
    if (svg_is_any(node, "text tspan") && holds_letters(node))
        check_text_element(node, index, context);
}

static bool shows_letters(const xmlNode *node) {
    return svg_is_characters(node) && !is_blank(node) &&
           (svg_is_any(node->parent, "text tspan") ||
            (svg_is(node->parent, "a") && svg_is_any(node->parent->parent, "text tspan")));
}

/* Hidden layers, editors' own data, and what has been named as a whole are passed over. */
static bool is_drawn(const xmlNode *root, const xmlNode *node) {
    return node->type == XML_ELEMENT_NODE && !svg_is(node, "metadata") &&
           (!node->ns || !root->ns || xmlStrEqual(node->ns->href, root->ns->href)) &&
           !svg_word_in(svg_style_own(node, "display"), "none");
}

static xmlNode *next_drawn(const xmlNode *root, xmlNode *node) {
    return svg_next(root, node,
                    is_drawn(root, node) && !svg_is_any(node, "foreignObject flowRoot"));
}

void svg_warn_of_features(xmlNode *root, const struct load_context *context) {
    g_autoptr(GHashTable) index = svg_index(root);
    for (xmlNode *node = root; node; node = next_drawn(root, node)) {
        if (is_drawn(root, node))
            check_element(node, index, context);
        else if (shows_letters(node))
            check_letters(node, index, context);
    }
}

/* The family of the installed font that has this PostScript name, or NULL. */
static char *family_of(const char *name) {
    FcPattern *pattern = FcPatternBuild(NULL, FC_POSTSCRIPT_NAME, FcTypeString, name, NULL);
    FcObjectSet *wanted = FcObjectSetBuild(FC_FAMILY, NULL);
    FcFontSet *fonts = FcFontList(NULL, pattern, wanted);
    FcChar8 *found = NULL;
    if (fonts && fonts->nfont > 0)
        FcPatternGetString(fonts->fonts[0], FC_FAMILY, 0, &found);
    char *family = g_strdup((const char *)found);
    if (fonts)
        FcFontSetDestroy(fonts);
    FcObjectSetDestroy(wanted);
    FcPatternDestroy(pattern);
    return family;
}

static void check_family(const char *list, const GPtrArray *fonts, GHashTable *seen,
                         const struct load_context *context) {
    if (!list || !g_hash_table_add(seen, g_strdup(list)))
        return;
    g_auto(GStrv) families = css_split(list, ",");
    g_autofree char *first = css_unquote(families[0] ? families[0] : "");
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    if (!svg_fonts_have(fonts, first) && !strchr(first, '('))
        font_check(first, &(struct load_context){.warnings = faults});
    if (faults->len == 0)
        return;
    /* Illustrator writes a font's PostScript name, and then its family. */
    g_autofree char *family = family_of(first);
    g_autofree char *second = css_unquote(families[1] ? families[1] : "");
    if (!family)
        source_warn(context, "%s; install or embed it, or export the text as outlines",
                    (char *)faults->pdata[0]);
    else if (g_ascii_strcasecmp(family, second) != 0)
        source_warn(context,
                    "the font \"%.200s\" is not found by that name; write \"%s\" in font-family, "
                    "or export the text as outlines",
                    first, family);
}

void svg_warn_of_fonts(xmlNode *root, const struct svg_sheet *sheet, const GPtrArray *fonts,
                       const struct load_context *context) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_text = false;
    for (xmlNode *node = root; node; node = next_drawn(root, node)) {
        if (!shows_letters(node))
            continue;
        has_text = true;
        check_family(svg_style_inherited(node->parent, "font-family"), fonts, seen, context);
        svg_font_check_text(node->parent, (const char *)node->content, context);
    }
    /* Text also inherits from a `use`, which its own ancestors do not show. */
    for (xmlNode *node = root; node && has_text; node = next_drawn(root, node)) {
        if (svg_is(node, "use"))
            check_family(svg_style_own(node, "font-family"), fonts, seen, context);
    }
    for (guint i = 0; has_text && i < sheet->rules->len; i++)
        check_family(
            css_lookup(((struct svg_rule *)sheet->rules->pdata[i])->declarations, "font-family"),
            fonts, seen, context);
}
