/* GNU Unifont, built into the program, for text that must appear when no font can be opened. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define GLYPH_HEIGHT 16
#define GLYPH_MAX_WIDTH 16

struct glyph {
    int width;
    int offset;  /* from the pen to the first column; a mark reaches back over its letter */
    int advance; /* how far the pen then moves */
    bool is_mark;
    uint16_t columns[GLYPH_MAX_WIDTH]; /* the top row is the lowest bit */
};

bool bitmap_font_has(uint32_t character);
/* An empty glyph for a character that only steers others, and a box for one that the font lacks. */
struct glyph bitmap_font_glyph(uint32_t character);
