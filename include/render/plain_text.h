/* Text in the built-in font: shaped, wrapped and set as lines of dots. Widths are in dots. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct plain_text;

struct plain_line {
    int start, end; /* in characters, without the spaces at either end */
    int next;       /* where the following line starts */
    int width;
};

/* Takes any bytes. With `one_paragraph`, newlines count as spaces. */
struct plain_text *plain_text_create(const char *utf8, bool one_paragraph);
void plain_text_destroy(struct plain_text *text);

int plain_text_length(const struct plain_text *text);
int plain_text_widest_word(const struct plain_text *text);

/* As much as fits in `width` from `start` on, and always at least one character. */
struct plain_line plain_text_line(const struct plain_text *text, int start, int width);
/* Adds the line's dots, from left to right, to `line.width` columns as in struct glyph. */
void plain_text_set(const struct plain_text *text, struct plain_line line, uint16_t *columns);
