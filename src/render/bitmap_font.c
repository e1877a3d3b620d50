#include "render/bitmap_font.h"

#include <glib.h>

#define CODE_POINTS 0x10000

enum { FIELD_WIDTH, FIELD_IS_MARK, FIELD_BACK, FIELD_COLUMNS };
#define RECORD_SIZE (FIELD_COLUMNS + (2 * GLYPH_MAX_WIDTH))

/* Written by scripts/make_glyphs.py. It holds no pointers, so only the pages in use are read in. */
extern const unsigned char bitmap_font_records[];

static const struct glyph box = {
    .width = 10,
    .advance = 10,
    .columns = {0, 0x3ff8, 0x2008, 0x2008, 0x2008, 0x2008, 0x2008, 0x2008, 0x3ff8, 0},
};

/* Unifont draws these as labelled boxes. */
static bool is_invisible(uint32_t character) {
    bool variation_selector = (character >= 0xfe00 && character <= 0xfe0f) ||
                              (character >= 0xe0100 && character <= 0xe01ef);
    return variation_selector || character == 0x34f ||
           g_unichar_type(character) == G_UNICODE_FORMAT;
}

bool bitmap_font_has(uint32_t character) {
    return character < CODE_POINTS && bitmap_font_records[character * RECORD_SIZE] != 0;
}

struct glyph bitmap_font_glyph(uint32_t character) {
    if (is_invisible(character))
        return (struct glyph){0};
    if (!bitmap_font_has(character) || g_unichar_iscntrl(character))
        return box;
    const unsigned char *record = &bitmap_font_records[character * RECORD_SIZE];
    int back = record[FIELD_BACK];
    /* Unifont expects a Hebrew or Arabic mark to the left of its letter. Here all marks follow. */
    if (back == 0 && g_unichar_type(character) == G_UNICODE_NON_SPACING_MARK)
        back = record[FIELD_WIDTH];
    struct glyph glyph = {
        .width = record[FIELD_WIDTH],
        .offset = -back,
        .advance = MAX(0, record[FIELD_WIDTH] - back),
        .is_mark = record[FIELD_IS_MARK],
    };
    const unsigned char *columns = record + FIELD_COLUMNS;
    for (int x = 0; x < GLYPH_MAX_WIDTH; x++)
        glyph.columns[x] = (uint16_t)(columns[2 * x] | columns[(2 * x) + 1] << 8);
    return glyph;
}
