#include "media/worker/text.h"

#include <fontconfig/fontconfig.h>
#include <math.h>
#include <string.h>

#define DEFAULT_FONT "Inter, sans-serif Medium"
#define SMALLEST 2.0
#define MIN_SHARE_FOR_WHOLE_WORDS 0.3

static bool is_installed(const char *family) {
    FcPattern *pattern = FcPatternBuild(NULL, FC_FAMILY, FcTypeString, family, NULL);
    FcObjectSet *wanted = FcObjectSetBuild(FC_FAMILY, NULL);
    FcFontSet *fonts = FcFontList(NULL, pattern, wanted);
    bool found = fonts && fonts->nfont > 0;
    if (fonts)
        FcFontSetDestroy(fonts);
    FcObjectSetDestroy(wanted);
    FcPatternDestroy(pattern);
    return found;
}

void font_check(const char *family, const struct load_context *context) {
    static const char *const generic[] = {"sans",    "sans-serif", "serif",     "monospace", "mono",
                                          "cursive", "fantasy",    "system-ui", "inherit",   NULL};
    g_autofree char *lower = g_ascii_strdown(family, -1);
    if (context->warnings && *family && !g_strv_contains(generic, lower) && !is_installed(family))
        source_warn(context, "the font \"%s\" is not installed, so another is used", family);
}

static PangoFontDescription *describe_font(const char *font, const struct load_context *context) {
    if (!font)
        return pango_font_description_from_string(DEFAULT_FONT);
    /* The comma keeps the last word of "Times New Roman" from being read as a style. */
    g_autofree char *name = g_strconcat(font, is_installed(font) ? "," : "", NULL);
    PangoFontDescription *description = pango_font_description_from_string(name);
    const char *families = pango_font_description_get_family(description);
    if (families) {
        g_autofree char *first = g_strndup(families, strcspn(families, ","));
        font_check(first, context);
    } else {
        pango_font_description_set_family(description, "Inter, sans-serif");
    }
    return description;
}

PangoLayout *text_create(const char *text, const char *font, const struct load_context *context) {
    PangoContext *pango = pango_font_map_create_context(pango_cairo_font_map_get_default());
    /* Coloured fringes would be wrong on a turned panel, and hinting changes with the size. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(pango, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(pango, FALSE);

    PangoLayout *layout = pango_layout_new(pango);
    g_object_unref(pango);
    g_autoptr(PangoFontDescription) description = describe_font(font, context);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    pango_layout_set_font_description(layout, description);
    pango_layout_set_text(layout, g_strchomp(valid), -1);
    text_set_size(layout, 20);
    if (context->warnings && pango_layout_get_unknown_glyphs_count(layout) > 0)
        source_warn(context, "no installed font has all the characters of this text");
    return layout;
}

void text_set_size(PangoLayout *layout, double pixels) {
    g_autoptr(PangoFontDescription) description =
        pango_font_description_copy(pango_layout_get_font_description(layout));
    pango_font_description_set_absolute_size(description, pixels * PANGO_SCALE);
    pango_layout_set_font_description(layout, description);
}

struct rect text_extent(PangoLayout *layout) {
    PangoRectangle logical;
    pango_layout_get_extents(layout, NULL, &logical);
    return (struct rect){0, 0, PANGO_PIXELS_CEIL(logical.width), PANGO_PIXELS_CEIL(logical.height)};
}

static double shrink_for_words(PangoLayout *layout, double size, double width) {
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD);
    text_set_size(layout, size);
    double share = (width - 1) / MAX(1, text_extent(layout).width);
    return size * CLAMP(share, MIN_SHARE_FOR_WHOLE_WORDS, 1);
}

double text_fit(PangoLayout *layout, double size, double width, double height, bool whole_words) {
    pango_layout_set_width(layout, pango_units_from_double(MAX(1, width)));
    if (whole_words)
        size = shrink_for_words(layout, size, width);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    text_set_size(layout, size);
    if (text_extent(layout).height <= height)
        return size;
    double fits = SMALLEST;
    while (size > fits * 1.03) {
        double middle = sqrt(fits * size);
        text_set_size(layout, middle);
        *(text_extent(layout).height <= height ? &fits : &size) = middle;
    }
    text_set_size(layout, fits);
    return fits;
}

bool text_is_right_to_left(PangoLayout *layout) {
    return pango_layout_get_line_readonly(layout, 0)->resolved_dir == PANGO_DIRECTION_RTL;
}

void text_draw(cairo_t *cairo, PangoLayout *layout, struct text_frame frame, bool outline) {
    g_autoptr(PangoLayoutIter) lines = pango_layout_get_iter(layout);
    do {
        PangoLayoutLine *line = pango_layout_iter_get_line_readonly(lines);
        PangoRectangle logical;
        pango_layout_line_get_extents(line, NULL, &logical);
        cairo_move_to(
            cairo,
            round(frame.x + (frame.align * (frame.width - pango_units_to_double(logical.width)))),
            round(frame.y + pango_units_to_double(pango_layout_iter_get_baseline(lines))));
        if (outline)
            pango_cairo_layout_line_path(cairo, line);
        else
            pango_cairo_show_layout_line(cairo, line);
    } while (pango_layout_iter_next_line(lines));
}
