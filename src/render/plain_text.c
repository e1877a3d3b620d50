#include "render/plain_text.h"

#include "render/bitmap_font.h"

#include <fribidi.h>
#include <glib.h>

struct cell {
    uint8_t advance;
    bool may_start_line;
};

/* The arrays are in reading order. */
struct plain_text {
    int length;
    FriBidiChar *characters;
    FriBidiCharType *types;
    FriBidiLevel *levels;
    struct cell *cells;
};

static bool is_newline(gunichar character) {
    return (character >= '\n' && character <= '\r') || character == 0x85 || character == 0x2028 ||
           character == 0x2029;
}

static bool is_space(gunichar character) {
    return g_unichar_isspace(character) &&
           g_unichar_break_type(character) != G_UNICODE_BREAK_NON_BREAKING_GLUE;
}

/* The font lacks the bold and italic letters that people paste, but has what they stand for. */
static gunichar substitute(gunichar character) {
    gunichar plain;
    if (!bitmap_font_has(character) && g_unichar_fully_decompose(character, TRUE, &plain, 1) == 1)
        return plain;
    return character;
}

/* Leaves one space between words, and no blanks at either end of the text or of a paragraph. */
static void read_characters(struct plain_text *text, const char *utf8, bool one_paragraph) {
    g_autofree char *valid = g_utf8_make_valid(utf8, -1);
    g_autofree char *composed = g_utf8_normalize(valid, -1, G_NORMALIZE_NFC);
    text->characters = g_new0(FriBidiChar, g_utf8_strlen(composed, -1) + 1);
    int newlines = 0;
    bool space = false;
    for (const char *at = composed; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (is_newline(character) || is_space(character)) {
            space = true;
            newlines += !one_paragraph && is_newline(character) && !g_str_has_prefix(at, "\r\n");
            continue;
        }
        for (int i = 0; text->length > 0 && i < MAX(newlines, (int)space); i++)
            text->characters[text->length++] = newlines > 0 ? '\n' : ' ';
        text->characters[text->length++] = substitute(character);
        newlines = 0;
        space = false;
    }
}

/* Finds each character's direction, mirrors brackets, and joins Arabic letters. */
static void shape_paragraph(struct plain_text *text, int start, int length) {
    FriBidiChar *characters = text->characters + start;
    FriBidiCharType *types = text->types + start;
    FriBidiLevel *levels = text->levels + start;
    FriBidiBracketType *brackets = g_new0(FriBidiBracketType, length);
    FriBidiArabicProp *joins = g_new0(FriBidiArabicProp, length);
    FriBidiParType direction = FRIBIDI_PAR_ON;
    fribidi_get_bidi_types(characters, length, types);
    fribidi_get_bracket_types(characters, length, types, brackets);
    if (fribidi_get_par_embedding_levels_ex(types, brackets, length, &direction, levels)) {
        fribidi_get_joining_types(characters, length, joins);
        fribidi_join_arabic(types, length, levels, joins);
        fribidi_shape(FRIBIDI_FLAGS_DEFAULT | FRIBIDI_FLAGS_ARABIC, levels, length, joins,
                      characters);
    }
    g_free(brackets);
    g_free(joins);
}

/* Korean is as wide as Chinese and Japanese, but has spaces to break at. */
static bool breaks_anywhere(gunichar character) {
    return g_unichar_iswide(character) &&
           g_unichar_get_script(character) != G_UNICODE_SCRIPT_HANGUL;
}

static bool may_break_between(gunichar before, gunichar after) {
    if (before == ' ' || before == '\n' || before == 0x200b)
        return true;
    switch (g_unichar_break_type(after)) {
    case G_UNICODE_BREAK_CLOSE_PUNCTUATION:
    case G_UNICODE_BREAK_EXCLAMATION:
    case G_UNICODE_BREAK_INFIX_SEPARATOR:
    case G_UNICODE_BREAK_NON_STARTER:
    case G_UNICODE_BREAK_CONDITIONAL_JAPANESE_STARTER:
        return false;
    default:
        break;
    }
    if (g_unichar_break_type(before) == G_UNICODE_BREAK_OPEN_PUNCTUATION)
        return false;
    return breaks_anywhere(before) || breaks_anywhere(after);
}

static void measure(struct plain_text *text) {
    gunichar before = '\n';
    for (int i = 0; i < text->length; i++) {
        gunichar character = text->characters[i];
        struct glyph glyph = character == '\n' ? (struct glyph){0} : bitmap_font_glyph(character);
        text->cells[i] = (struct cell){
            .advance = (uint8_t)glyph.advance,
            .may_start_line = !glyph.is_mark && may_break_between(before, character),
        };
        before = character;
    }
}

struct plain_text *plain_text_create(const char *utf8, bool one_paragraph) {
    struct plain_text *text = g_new0(struct plain_text, 1);
    read_characters(text, utf8, one_paragraph);
    text->types = g_new0(FriBidiCharType, text->length + 1);
    text->levels = g_new0(FriBidiLevel, text->length + 1);
    text->cells = g_new0(struct cell, text->length + 1);
    for (int start = 0, end = 0; end <= text->length; end++) {
        if (end < text->length && text->characters[end] != '\n')
            continue;
        if (end > start)
            shape_paragraph(text, start, end - start);
        start = end + 1;
    }
    measure(text);
    return text;
}

void plain_text_destroy(struct plain_text *text) {
    if (!text)
        return;
    g_free(text->characters);
    g_free(text->types);
    g_free(text->levels);
    g_free(text->cells);
    g_free(text);
}

int plain_text_length(const struct plain_text *text) {
    return text->length;
}

int plain_text_widest_word(const struct plain_text *text) {
    int widest = 0, width = 0;
    for (int i = 0; i < text->length; i++) {
        if (text->cells[i].may_start_line)
            width = 0;
        if (text->characters[i] != ' ')
            width += text->cells[i].advance;
        widest = MAX(widest, width);
    }
    return widest;
}

struct plain_line plain_text_line(const struct plain_text *text, int start, int width) {
    struct plain_line line = {.start = start, .end = start, .next = start};
    struct plain_line whole_words = line;
    int pen = 0;
    for (int i = start; i < text->length; i++) {
        const struct cell *cell = &text->cells[i];
        if (cell->may_start_line)
            whole_words = line;
        line.next = i + 1;
        if (text->characters[i] == '\n')
            break;
        pen += cell->advance;
        if (text->characters[i] == ' ')
            continue;
        if (pen > width && line.width > 0 && cell->advance > 0) {
            line.next = i;
            return whole_words.width > 0 ? whole_words : line;
        }
        line.end = i + 1;
        line.width = pen;
    }
    return line;
}

void plain_text_set(const struct plain_text *text, struct plain_line line, uint16_t *columns) {
    int length = line.end - line.start;
    if (length == 0)
        return;
    g_autofree FriBidiChar *visual =
        g_memdup2(text->characters + line.start, length * sizeof(FriBidiChar));
    g_autofree FriBidiLevel *levels =
        g_memdup2(text->levels + line.start, length * sizeof(FriBidiLevel));
    /* The direction given here places only trailing spaces, and a line has none. If this fails,
     * the line stays in reading order, which is better than no line. */
    G_GNUC_UNUSED FriBidiLevel deepest =
        fribidi_reorder_line(FRIBIDI_FLAG_REORDER_NSM, text->types + line.start, length, 0,
                             FRIBIDI_PAR_LTR, levels, visual, NULL);
    int pen = 0, letter_width = 0;
    for (int i = 0; i < length; i++) {
        struct glyph glyph = bitmap_font_glyph(visual[i]);
        int left = pen + glyph.offset;
        if (glyph.advance == 0)
            left -= (letter_width - glyph.width) / 2;
        else
            letter_width = glyph.advance;
        for (int x = MAX(0, -left); x < MIN(glyph.width, line.width - left); x++)
            columns[left + x] |= glyph.columns[x];
        pen += glyph.advance;
    }
}
