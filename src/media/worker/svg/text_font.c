#include "media/worker/svg/text_font.h"

#include "media/worker/svg/css.h"
#include "media/worker/svg/style.h"
#include "media/worker/svg/tree.h"
#include "media/worker/text.h"

#include <hb-ot.h>

/* Fonts are measured at one size, large enough for rounding not to matter. */
#define SIZE 256.0
#define UNITS_PER_EM (SIZE * PANGO_SCALE)
#define HANGING_SHARE 0.8

static PangoWeight weight_of(const xmlNode *node) {
    const char *weight = svg_style_inherited(node, "font-weight");
    double number = css_length(weight, 0, 0);
    return number >= 100 && number <= 1000      ? (PangoWeight)number
           : svg_word_in(weight, "bold bolder") ? PANGO_WEIGHT_BOLD
                                                : PANGO_WEIGHT_NORMAL;
}

static PangoFontDescription *describe(const xmlNode *node) {
    const char *list = svg_style_inherited(node, "font-family");
    g_auto(GStrv) families = css_split(list ? list : "Times New Roman", ",");
    for (char **family = families; *family; family++) {
        g_autofree char *quoted = *family;
        *family = css_unquote(quoted);
    }
    g_autofree char *joined = g_strjoinv(",", families);
    PangoFontDescription *font = pango_font_description_new();
    pango_font_description_set_family(font, joined);
    pango_font_description_set_weight(font, weight_of(node));
    if (!svg_style_is_neutral(svg_style_inherited(node, "font-style")))
        pango_font_description_set_style(font, PANGO_STYLE_ITALIC);
    pango_font_description_set_absolute_size(font, UNITS_PER_EM);
    return font;
}

static PangoLayout *create_layout(const xmlNode *node) {
    g_autoptr(PangoFontDescription) font = describe(node);
    PangoLayout *layout = text_create("", NULL, &(struct load_context){0});
    pango_layout_set_font_description(layout, font);
    return layout;
}

struct metrics {
    double ascent, descent, x_height;
};

static struct metrics measure(const xmlNode *node) {
    g_autoptr(PangoLayout) layout = create_layout(node);
    g_autoptr(PangoFont) font = pango_context_load_font(pango_layout_get_context(layout),
                                                        pango_layout_get_font_description(layout));
    if (!font)
        return (struct metrics){0};
    hb_font_t *shaper = pango_font_get_hb_font(font);
    hb_font_extents_t extents = {0};
    hb_font_get_h_extents(shaper, &extents);
    hb_position_t x_height = 0;
    hb_ot_metrics_get_position_with_fallback(shaper, HB_OT_METRICS_TAG_X_HEIGHT, &x_height);
    double scale = svg_style_font_size(node) / UNITS_PER_EM;
    return (struct metrics){extents.ascender * scale, -extents.descender * scale, x_height * scale};
}

double svg_font_baseline(const xmlNode *node, const char *baseline) {
    if (svg_style_is_neutral(baseline))
        return 0;
    struct metrics font = measure(node);
    return svg_word_in(baseline, "before-edge text-before-edge text-top") ? font.ascent
           : svg_word_in(baseline, "after-edge text-after-edge text-bottom ideographic")
               ? -font.descent
           : svg_word_in(baseline, "middle")       ? font.x_height / 2
           : svg_word_in(baseline, "central")      ? (font.ascent - font.descent) / 2
           : svg_word_in(baseline, "hanging")      ? font.ascent * HANGING_SHARE
           : svg_word_in(baseline, "mathematical") ? font.ascent / 2
                                                   : 0;
}

double svg_font_height(const xmlNode *node) {
    struct metrics font = measure(node);
    return font.ascent + font.descent;
}

static int width_of(PangoLayout *layout, const gunichar *letters, glong count) {
    g_autofree char *text = g_ucs4_to_utf8(letters, count, NULL, NULL, NULL);
    int width = 0;
    pango_layout_set_text(layout, text ? text : "", -1);
    pango_layout_get_size(layout, &width, NULL);
    return width;
}

double svg_font_kerning(const xmlNode *first, gunichar before, const xmlNode *second,
                        gunichar after) {
    g_autoptr(PangoFontDescription) other = describe(second);
    g_autoptr(PangoLayout) layout = create_layout(first);
    double size = svg_style_font_size(first);
    if (!G_APPROX_VALUE(size, svg_style_font_size(second), 1e-6) ||
        !pango_font_description_equal(other, pango_layout_get_font_description(layout)))
        return 0;
    const gunichar pair[] = {before, after};
    int apart = width_of(layout, pair, 1) + width_of(layout, pair + 1, 1);
    return (width_of(layout, pair, 2) - apart) * size / UNITS_PER_EM;
}

static bool has_colour(PangoFont *font) {
    hb_face_t *face = hb_font_get_face(pango_font_get_hb_font(font));
    hb_blob_t *table = hb_face_reference_table(face, HB_TAG('C', 'O', 'L', 'R'));
    bool has_layers = hb_blob_get_length(table) > 0;
    hb_blob_destroy(table);
    return has_layers || hb_ot_color_has_png(face) || hb_ot_color_has_svg(face);
}

static bool has_small_capitals(PangoFont *font) {
    hb_tag_t tags[256];
    unsigned count = G_N_ELEMENTS(tags);
    hb_ot_layout_table_get_feature_tags(hb_font_get_face(pango_font_get_hb_font(font)),
                                        HB_OT_TAG_GSUB, 0, &count, tags);
    while (count > 0 && tags[count - 1] != HB_TAG('s', 'm', 'c', 'p'))
        count--;
    return count > 0;
}

void svg_font_check_text(const xmlNode *node, const char *text,
                         const struct load_context *context) {
    g_autoptr(PangoLayout) layout = create_layout(node);
    /* Pango counts a space as missing if the first font has none, though it draws nothing wrong. */
    g_auto(GStrv) words = g_strsplit_set(text, CSS_SPACE, 0);
    g_autofree char *line = g_strjoinv("", words);
    pango_layout_set_text(layout, line, -1);
    if (pango_layout_get_unknown_glyphs_count(layout) > 0)
        source_warn(context, "no installed font has all the characters of its text");
    for (const GSList *run = pango_layout_get_line_readonly(layout, 0)->runs; run;
         run = run->next) {
        PangoFont *font = ((PangoGlyphItem *)run->data)->item->analysis.font;
        if (font && svg_word_in(svg_style_inherited(node, "font-variant"), "small-caps") &&
            !has_small_capitals(font))
            source_warn(
                context,
                "small-caps is ignored, since the font has none; type capitals in a smaller size");
        if (font && has_colour(font))
            source_warn(context, "emoji and colour fonts are drawn in one colour; place them as "
                                 "pictures, or export the design as PNG");
    }
}
