#include "media/worker/table/phrase.h"

#include "media/worker/table/cells.h"
#include "media/worker/text.h"

#include <math.h>
#include <string.h>

/* Unhinted text grows in proportion, so one size serves for all. It is small enough that the
 * longest cell does not overflow pango's units. */
#define SHAPED_SIZE 64
#define LEADING 1.2
#define LEFT_TO_RIGHT_OVERRIDE "\xe2\x80\xad"
#define ROUNDING 1e-6

struct letter {
    float advance;
    int offset;
    bool is_space, is_newline;
    bool starts_word, starts_cluster;
};

struct typeface {
    const struct face_style *style;
    PangoLayout *layout;
    PangoAttrList *styled, *plain;
    double ascent, descent, cap_height;
    int figure_width; /* in pango's units, if its digits have to line up; else 0 */
    GHashTable *phrases;
};

struct typesetter {
    const struct theme *theme;
    const struct load_context *context;
    struct typeface faces[FACE_COUNT];
};

static double to_ems(const struct typeface *face, int units) {
    return pango_units_to_double(units) * face->style->scale / SHAPED_SIZE;
}

static void measure_ink(const struct typeface *face, double *ascent, double *descent) {
    PangoRectangle ink;
    pango_layout_line_get_extents(pango_layout_get_line_readonly(face->layout, 0), &ink, NULL);
    *ascent = to_ems(face, -ink.y);
    *descent = to_ems(face, ink.y + ink.height);
}

static void free_phrase(void *data) {
    struct phrase *phrase = data;
    g_free(phrase->text);
    g_free(phrase->letters);
    g_free(phrase);
}

static void open_face(struct typesetter *typesetter, enum face which) {
    struct typeface *face = &typesetter->faces[which];
    face->style = &typesetter->theme->faces[which];
    face->phrases = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_phrase);
    face->layout = text_create("", face->style->font, typesetter->context);
    text_set_size(face->layout, SHAPED_SIZE);
    pango_layout_set_single_paragraph_mode(face->layout, TRUE);

    face->plain = pango_attr_list_new();
    bool is_aligned = which == FACE_PRICE;
    pango_attr_list_insert(
        face->plain, pango_attr_font_features_new(is_aligned ? "lnum, tnum, kern 0" : "lnum"));
    /* Medium, unlike bold, is never imitated where a family lacks it. */
    if (face->style->is_users && which <= FACE_PRICE &&
        pango_font_description_get_weight(pango_layout_get_font_description(face->layout)) ==
            PANGO_WEIGHT_NORMAL)
        pango_attr_list_insert(face->plain, pango_attr_weight_new(PANGO_WEIGHT_MEDIUM));
    face->styled = pango_attr_list_copy(face->plain);
    pango_attr_list_insert(face->plain, pango_attr_style_new(PANGO_STYLE_NORMAL));
    int spacing = pango_units_from_double(face->style->tracking * SHAPED_SIZE);
    pango_attr_list_insert(face->styled, pango_attr_letter_spacing_new(spacing));

    pango_layout_set_attributes(face->layout, face->styled);
    if (is_aligned) {
        pango_layout_set_text(face->layout, "0", -1);
        pango_layout_get_size(face->layout, &face->figure_width, NULL);
    }

    /* Capitals lie in the middle of a line, whatever the font says of its own height. */
    double above = 0, below = 0;
    pango_layout_set_text(face->layout, "H", -1);
    measure_ink(face, &face->cap_height, &below);
    pango_layout_set_text(face->layout, face->style->is_upper_case ? "H" : "bfgjpy", -1);
    measure_ink(face, &above, &below);
    face->ascent = MAX(above, (LEADING + face->cap_height) / 2);
    face->descent = MAX(below, (LEADING - face->cap_height) / 2);
}

struct typesetter *typesetter_create(const struct theme *theme,
                                     const struct load_context *context) {
    struct typesetter *typesetter = g_new(struct typesetter, 1);
    *typesetter = (struct typesetter){.theme = theme, .context = context};
    return typesetter;
}

void typesetter_destroy(struct typesetter *typesetter) {
    for (int i = 0; i < FACE_COUNT; i++) {
        struct typeface *face = &typesetter->faces[i];
        if (!face->layout)
            continue;
        g_hash_table_unref(face->phrases);
        pango_attr_list_unref(face->styled);
        pango_attr_list_unref(face->plain);
        g_object_unref(face->layout);
    }
    g_free(typesetter);
}

/* Scripts without capitals have no italics either, and spacing would pull some of them apart. */
static bool has_caseless_letters(const char *text) {
    for (; *text; text = g_utf8_next_char(text))
        if (g_unichar_type(g_utf8_get_char(text)) == G_UNICODE_OTHER_LETTER &&
            g_utf8_get_char(text) > 0xff)
            return true;
    return false;
}

/* Runs of blanks become one space, or one newline if they hold any. */
static char *tidy(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *tidied = g_string_new(NULL);
    char blank = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter == '\n' || letter == '\r' || letter == 0x2028 || letter == 0x2029) {
            blank = '\n';
        } else if (letter == ' ' || g_unichar_iscntrl(letter)) {
            blank = blank ? blank : ' ';
        } else {
            if (blank && tidied->len > 0)
                g_string_append_c(tidied, blank);
            g_string_append_unichar(tidied, letter);
            blank = 0;
        }
    }
    return g_string_free(tidied, FALSE);
}

static void read_advances(struct phrase *phrase, const char *shaped) {
    int *widths = g_new0(int, phrase->length + 1);
    int *indices = g_new0(int, strlen(shaped) + 1);
    for (int i = 0; i < phrase->length; i++)
        indices[phrase->letters[i].offset] = i;
    const PangoLayoutLine *line = pango_layout_get_line_readonly(phrase->face->layout, 0);
    for (const GSList *link = line->runs; link; link = link->next) {
        PangoGlyphItem *run = link->data;
        pango_glyph_item_get_logical_widths(run, shaped, widths);
        struct letter *letters = &phrase->letters[indices[run->item->offset]];
        for (int i = 0; i < run->item->num_chars; i++)
            letters[i].advance = (float)to_ems(phrase->face, widths[i]);
    }
    g_free(indices);
    g_free(widths);
}

static void measure_widths(struct phrase *phrase) {
    for (struct line line = {0}; phrase_next_line(phrase, INFINITY, &line);)
        phrase->width = MAX(phrase->width, line.width);
    double word = 0;
    for (int i = 0; i < phrase->length; i++) {
        const struct letter *letter = &phrase->letters[i];
        word = (letter->starts_word ? 0 : word) + letter->advance;
        if (!letter->is_space)
            phrase->widest_word = MAX(phrase->widest_word, word);
    }
}

/* Many fonts have no tabular figures, so each digit is centred in the width of a zero. */
static void align_figures(const struct typeface *face, const char *text) {
    for (const GSList *link = pango_layout_get_line(face->layout, 0)->runs; link;
         link = link->next) {
        const PangoGlyphItem *run = link->data;
        for (int i = 0; i < run->glyphs->num_glyphs; i++) {
            PangoGlyphGeometry *glyph = &run->glyphs->glyphs[i].geometry;
            if (glyph->width == 0 ||
                !g_ascii_isdigit(text[run->item->offset + run->glyphs->log_clusters[i]]))
                continue;
            glyph->x_offset += (face->figure_width - glyph->width) / 2;
            glyph->width = face->figure_width;
        }
    }
}

static void set_text(const struct phrase *phrase, const char *text, bool finds_direction) {
    const struct typeface *face = phrase->face;
    pango_context_set_base_dir(pango_layout_get_context(face->layout), phrase->is_right_to_left
                                                                           ? PANGO_DIRECTION_RTL
                                                                           : PANGO_DIRECTION_LTR);
    pango_layout_set_auto_dir(face->layout, finds_direction);
    pango_layout_set_attributes(face->layout,
                                has_caseless_letters(phrase->text) ? face->plain : face->styled);
    pango_layout_set_text(face->layout, text, -1);
    if (face->figure_width > 0)
        align_figures(face, text);
}

static void shape(struct phrase *phrase) {
    const struct typeface *face = phrase->face;
    g_autofree char *shaped = g_strdelimit(g_strdup(phrase->text), "\n", ' ');
    set_text(phrase, shaped, true);
    phrase->is_right_to_left = text_is_right_to_left(face->layout);
    phrase->length = pango_layout_get_character_count(face->layout);
    phrase->letters = g_new0(struct letter, phrase->length + 1);
    const PangoLogAttr *breaks = pango_layout_get_log_attrs_readonly(face->layout, NULL);
    const char *at = phrase->text;
    for (int i = 0; i < phrase->length; i++, at = g_utf8_next_char(at))
        phrase->letters[i] = (struct letter){.offset = (int)(at - phrase->text),
                                             .is_space = *at == ' ' || *at == '\n',
                                             .is_newline = *at == '\n',
                                             .starts_word = breaks[i].is_line_break,
                                             .starts_cluster = breaks[i].is_char_break};
    phrase->letters[phrase->length].offset = (int)(at - phrase->text);
    read_advances(phrase, shaped);
    measure_widths(phrase);
    measure_ink(face, &phrase->ascent, &phrase->descent);
    /* The same room for all that is in a script with deep letters keeps its rows even. */
    double deep = has_caseless_letters(phrase->text) ? 0.36 * face->style->scale : 0;
    phrase->ascent = MAX(phrase->ascent, face->ascent);
    phrase->descent = MAX(phrase->descent, MAX(face->descent, deep));
    phrase->cap_height = face->cap_height;
}

const struct phrase *phrase_get(struct typesetter *typesetter, enum face which, const char *text) {
    g_autofree char *tidied = tidy(text ? text : "");
    if (!*tidied)
        return NULL;
    struct typeface *face = &typesetter->faces[which];
    if (!face->layout)
        open_face(typesetter, which);
    g_autofree char *shown =
        face->style->is_upper_case ? g_utf8_strup(tidied, -1) : g_steal_pointer(&tidied);
    struct phrase *phrase = g_hash_table_lookup(face->phrases, shown);
    if (phrase)
        return phrase;
    phrase = g_new(struct phrase, 1);
    *phrase = (struct phrase){.text = g_steal_pointer(&shown), .face = face};
    g_hash_table_insert(face->phrases, phrase->text, phrase);
    shape(phrase);
    if (typesetter->context->warnings && pango_layout_get_unknown_glyphs_count(face->layout) > 0)
        source_warn(typesetter->context, "no installed font has all the characters of this table");
    return phrase;
}

bool phrase_next_line(const struct phrase *phrase, double room, struct line *line) {
    int start = line->end;
    while (start < phrase->length && phrase->letters[start].is_space)
        start++;
    if (start == phrase->length)
        return false;
    struct line all = {start, start, 0}, words = all, clusters = all;
    double width = 0;
    for (int i = start; i < phrase->length && !phrase->letters[i].is_newline; i++) {
        const struct letter *letter = &phrase->letters[i];
        if (letter->starts_word)
            words = all;
        if (letter->starts_cluster)
            clusters = all;
        width += letter->advance;
        if (letter->is_space)
            continue;
        if (width > room + ROUNDING && (words.end > start || clusters.end > start)) {
            all = words.end > start ? words : clusters;
            break;
        }
        all = (struct line){start, i + 1, width};
    }
    *line = all;
    return true;
}

void phrase_draw(cairo_t *cairo, const struct phrase *phrase, struct line line, double size) {
    const struct typeface *face = phrase->face;
    int start = phrase->letters[line.start].offset, end = phrase->letters[line.end].offset;
    /* Even in a left-to-right line, the two ends of a range in Arabic digits would change places.
     */
    bool is_forced = cell_is_numeric(phrase->text) && !g_str_is_ascii(phrase->text);
    g_autofree char *text = g_strdup_printf("%s%.*s", is_forced ? LEFT_TO_RIGHT_OVERRIDE : "",
                                            end - start, phrase->text + start);
    set_text(phrase, text, false);
    PangoLayoutLine *shaped = pango_layout_get_line_readonly(face->layout, 0);
    PangoRectangle logical;
    pango_layout_line_get_extents(shaped, NULL, &logical);
    /* Letters at a break may take other shapes than they had when they were measured. */
    double width = to_ems(face, logical.width);
    double squeeze = width > line.width ? line.width / width : 1;
    double scale = size * face->style->scale / SHAPED_SIZE;
    if (scale * squeeze < 1e-3)
        return;
    cairo_save(cairo);
    cairo_scale(cairo, scale * squeeze, scale);
    cairo_move_to(cairo, 0, 0);
    pango_cairo_show_layout_line(cairo, shaped);
    cairo_new_path(cairo);
    cairo_restore(cairo);
}
