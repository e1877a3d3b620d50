/* A board's texts. Each is shaped once, and can then be wrapped at any size and width without
 * pango, since a layout tries a hundred of those. Lengths are in ems. */
#pragma once

#include "media/request.h"
#include "media/worker/table/theme.h"

#include <cairo.h>

struct phrase {
    char *text;
    struct typeface *face;
    struct letter *letters;
    int length;
    double width, widest_word;
    double ascent, descent; /* of each line; they hold all of its ink */
    double cap_height;
    bool is_right_to_left;
};

/* Characters of a phrase. */
struct line {
    int start, end;
    double width;
};

/* It borrows both arguments. */
struct typesetter *typesetter_create(const struct theme *theme, const struct load_context *context);
void typesetter_destroy(struct typesetter *typesetter);

/* The typesetter owns it. NULL if `text` is NULL or blank. */
const struct phrase *phrase_get(struct typesetter *typesetter, enum face which, const char *text);

/* Moves `line`, which starts as zeros, to the next one. Only a single letter can be wider than
 * `room`. */
bool phrase_next_line(const struct phrase *phrase, double room, struct line *line);

/* Shows a line from the origin, which is on its baseline, and no wider than its `width`. */
void phrase_draw(cairo_t *cairo, const struct phrase *phrase, struct line line, double size);
