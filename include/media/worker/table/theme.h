/* The colours, fonts and spacing of a board. */
#pragma once

#include "show/spec.h"

enum face {
    FACE_TITLE,
    FACE_HEADING,
    FACE_NAME,
    FACE_PRICE,
    FACE_CELL,
    FACE_NOTE,  /* descriptions, the subtitle and the footer */
    FACE_LABEL, /* sizes, tags and a grid's header */
    FACE_COUNT,
};

enum ink {
    INK_BACKGROUND,
    INK_TEXT,
    INK_NOTE,
    INK_PRICE,
    INK_TAG,
    INK_ACCENT,
    INK_BANNER,
    INK_TITLE,
    INK_SUBTITLE,
    INK_HEADING,
    INK_LABEL, /* beside a heading */
    INK_COUNT,
};

struct face_style {
    const char *font;
    double scale;    /* makes up for a font whose letters are small for their size */
    double tracking; /* in ems */
    bool is_upper_case;
    bool is_users; /* and so may lack the weight that suits its use */
};

struct theme {
    enum table_theme kind;
    struct face_style faces[FACE_COUNT];
    uint32_t inks[INK_COUNT]; /* straight 0xAARRGGBB */
    double opacity;           /* over a picture */
    /* What the frame takes of each edge of a whole screen. */
    double frame_side, frame_top, frame_bottom;
    double flourish; /* the width of the one on each side of the title, in ems; or 0 */
    bool is_centred;
    bool has_leaders, has_dividers;
    bool has_banners; /* behind the title and the headings */
    bool has_filled_tags;
};

/* It borrows the names of the style's fonts. */
struct theme theme_resolve(const struct table_style *style);

/* `share` of the way from one to the other. */
uint32_t ink_mix(uint32_t from, uint32_t to, double share);
/* WCAG's ratio, from 1 to 21. */
double ink_contrast(uint32_t a, uint32_t b);
bool ink_is_dark(uint32_t argb);
