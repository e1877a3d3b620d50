/* What a board is laid out as. Lengths are in units, 1080 to the screen's shorter side. All is
 * placed for left to right, and mirrored afterwards. */
#pragma once

#include "media/worker/table/phrase.h"

#define NO_ROW (-1)

struct area {
    double x, y, width, height;
};

enum box_kind {
    BOX_TEXT, /* one line */
    BOX_TAG,  /* one line in a pill */
    BOX_LEADER,
    BOX_DIVIDER,
    BOX_UNDERLINE,
    BOX_FLOURISH,
    BOX_DOT, /* stands for a page */
    BOX_LOGO,
    BOX_BANNER, /* the only kind that others lie on */
};

struct layout_box {
    enum box_kind kind;
    struct area area;
    int row;      /* of the table, or NO_ROW */
    bool is_name; /* a line of its row's name or first cell */
    const struct phrase *phrase;
    struct line line;
    double size;
    enum ink ink;
    bool is_faint, is_struck;
    bool points_left;
};

/* Where a block of boxes goes. The same code measures a block and places it. */
struct pen {
    GArray *boxes; /* NULL to measure only */
    double x, y, width;
    double size; /* of an item's name, to which all else is in proportion */
    int row;
    bool is_faint;
};

struct paragraph {
    const struct phrase *phrase; /* NULL takes no room */
    double x, y, width;          /* from the pen's corner */
    double size;
    double align; /* 0 is the start and 1 the end */
    enum ink ink;
    bool is_name, is_struck;
};

struct extent {
    int lines;
    double width, height;
    double first_width, last_width;
    double last_baseline; /* from the paragraph's top */
};

/* The box's area is from the pen's corner. */
void pen_add(const struct pen *pen, struct layout_box box);
struct extent pen_write(const struct pen *pen, struct paragraph paragraph);
struct extent paragraph_measure(struct paragraph paragraph);

/* Shrinks it, by half at most, sooner than break a word. */
void paragraph_keep_words(struct paragraph *paragraph);
/* Shrinks it until it is no taller than `height`. */
void paragraph_fit(struct paragraph *paragraph, double height);
/* Narrows it until its lines are about as long as each other. */
void paragraph_balance(struct paragraph *paragraph);
/* From its top to its first baseline. */
double paragraph_ascent(struct paragraph paragraph);

/* What to multiply a size by for the next try, when it gave `height` and `limit` is wanted. */
double shrink_step(double height, double limit);
