#include "media/worker/table/theme.h"

#include <glib.h>
#include <math.h>

#define BLACK 0xff000000
#define WHITE 0xffffffff
#define PANEL_OPACITY 0.86

#define SERIF ", Noto Serif, Noto Naskh Arabic, Noto Serif Hebrew, serif"
#define SANS ", Noto Sans, Noto Sans Arabic, Noto Sans Hebrew, sans-serif"
/* The cut for small sizes is the sturdier. Debian's bold has no accented letters. */
#define GARAMOND_TEXT "EB Garamond 08" SERIF
#define GARAMOND_DISPLAY "EB Garamond 12" SERIF
#define SPARTAN "League Spartan, Inter" SANS
#define COMIC "Comic Neue, Inter" SANS
#define SKETCH "CabinSketch, " COMIC
#define INTER "Inter" SANS

static const struct theme paper = {
    .faces = {[FACE_TITLE] = {GARAMOND_DISPLAY, 0.95, 0.14, true},
              [FACE_HEADING] = {GARAMOND_TEXT, 0.84, 0.13, true},
              [FACE_NAME] = {GARAMOND_TEXT, 1.08},
              [FACE_PRICE] = {GARAMOND_TEXT, 1.04},
              [FACE_CELL] = {GARAMOND_TEXT, 1.04},
              [FACE_NOTE] = {GARAMOND_TEXT " Italic", 1.14},
              [FACE_LABEL] = {GARAMOND_TEXT, 1.1, 0.03}},
    .inks = {[INK_BACKGROUND] = 0xfff8f1e1,
             [INK_TEXT] = 0xff261c14,
             [INK_NOTE] = 0xff5f5040,
             [INK_PRICE] = 0xff261c14,
             [INK_TAG] = 0xff55602f,
             [INK_ACCENT] = 0xff9c7a3c,
             [INK_TITLE] = 0xff33231a,
             [INK_HEADING] = 0xff8a2a20},
    .frame_side = 42,
    .frame_top = 42,
    .frame_bottom = 42,
    .flourish = 1.9,
    .is_centred = true,
    .has_leaders = true,
};

static const struct theme chalk = {
    .faces = {[FACE_TITLE] = {SKETCH " Bold", 1.25, 0.02},
              [FACE_HEADING] = {SKETCH " Bold", 1.22, 0.02},
              [FACE_NAME] = {COMIC " Bold", 1.04},
              [FACE_PRICE] = {COMIC " Bold", 1.04},
              [FACE_CELL] = {COMIC " Bold", 1},
              [FACE_NOTE] = {COMIC " Bold Italic", 1.02},
              [FACE_LABEL] = {COMIC " Bold", 1.05}},
    .inks = {[INK_BACKGROUND] = 0xff1d2524,
             [INK_TEXT] = 0xfffbfaf3,
             [INK_NOTE] = 0xffbccbc8,
             [INK_PRICE] = 0xffa9e4ea,
             [INK_TAG] = 0xffbfe6a3,
             [INK_ACCENT] = 0xfff7aeb4,
             [INK_TITLE] = 0xffffffff,
             [INK_HEADING] = 0xffffe27f},
    .frame_side = 34,
    .frame_top = 34,
    .frame_bottom = 34,
    .flourish = 1.9,
    .is_centred = true,
    .has_leaders = true,
};

static const struct theme night = {
    .faces = {[FACE_TITLE] = {SPARTAN " Light", 0.95, 0.26, true},
              [FACE_HEADING] = {SPARTAN " Medium", 0.82, 0.22, true},
              [FACE_NAME] = {SPARTAN, 1.08, 0.015},
              [FACE_PRICE] = {SPARTAN, 1.04, 0.015},
              [FACE_CELL] = {SPARTAN, 1.06, 0.015},
              [FACE_NOTE] = {GARAMOND_TEXT " Italic", 1.14},
              [FACE_LABEL] = {SPARTAN " Medium", 1.08, 0.04}},
    .inks = {[INK_BACKGROUND] = 0xff0a0b0f,
             [INK_TEXT] = 0xfff4eee1,
             [INK_NOTE] = 0xffb0a897,
             [INK_PRICE] = 0xffe2c27d,
             [INK_TAG] = 0xffc9ad72,
             [INK_ACCENT] = 0xffbf9c55,
             [INK_TITLE] = 0xffe8cb8a,
             [INK_HEADING] = 0xffdab76e},
    .frame_side = 44,
    .frame_top = 44,
    .frame_bottom = 44,
    .flourish = 2.3,
    .is_centred = true,
    .has_leaders = true,
};

static const struct theme clean = {
    .faces = {[FACE_TITLE] = {INTER " Ultra-Bold", 1.1, -0.035},
              [FACE_HEADING] = {INTER " Ultra-Bold", 0.98, -0.02},
              [FACE_NAME] = {INTER " Semi-Bold", 1, -0.022},
              [FACE_PRICE] = {INTER " Semi-Bold", 0.94, -0.03},
              [FACE_CELL] = {INTER, 0.96, -0.015},
              [FACE_NOTE] = {INTER, 0.95, -0.008},
              [FACE_LABEL] = {INTER " Semi-Bold", 0.95}},
    .inks = {[INK_BACKGROUND] = WHITE,
             [INK_TEXT] = 0xff121417,
             [INK_NOTE] = 0xff5b616b,
             [INK_PRICE] = 0xff121417,
             [INK_TAG] = 0xffc9350f,
             [INK_ACCENT] = 0xffe8431a,
             [INK_TITLE] = 0xff121417,
             [INK_HEADING] = 0xffe8431a},
    .frame_side = 36,
    .frame_top = 30,
    .frame_bottom = 18,
    .has_dividers = true,
    .has_filled_tags = true,
};

static const struct theme diner = {
    .faces = {[FACE_TITLE] = {"Kaushan Script, " SPARTAN, 1.2},
              [FACE_HEADING] = {SPARTAN " Bold", 0.86, 0.1, true},
              [FACE_NAME] = {SPARTAN " Semi-Bold", 1.1},
              [FACE_PRICE] = {SPARTAN " Bold", 1.08},
              [FACE_CELL] = {SPARTAN, 1.08},
              [FACE_NOTE] = {SPARTAN, 1.12, 0.005},
              [FACE_LABEL] = {SPARTAN " Semi-Bold", 1.1, 0.02}},
    .inks = {[INK_BACKGROUND] = 0xfffdf3da,
             [INK_TEXT] = 0xff22302f,
             [INK_NOTE] = 0xff5c5b4e,
             [INK_PRICE] = 0xffc62a28,
             [INK_TAG] = 0xff0f6f6e,
             [INK_ACCENT] = 0xffc92f2c,
             [INK_BANNER] = 0xff14817f,
             [INK_TITLE] = 0xfffff6e0,
             [INK_HEADING] = 0xfffff6e0},
    .frame_side = 20,
    .frame_top = 20,
    .frame_bottom = 44,
    .flourish = 1.5,
    .is_centred = true,
    .has_leaders = true,
    .has_banners = true,
    .has_filled_tags = true,
};

uint32_t ink_mix(uint32_t from, uint32_t to, double share) {
    uint32_t mixed = 0;
    for (int bit = 0; bit < 32; bit += 8) {
        double a = from >> bit & 0xff, b = to >> bit & 0xff;
        mixed |= (uint32_t)lround(a + (share * (b - a))) << bit;
    }
    return mixed;
}

static double linear(uint32_t channel) {
    double value = (channel & 0xff) / 255.0;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

double ink_contrast(uint32_t a, uint32_t b) {
    double first = (0.2126 * linear(a >> 16)) + (0.7152 * linear(a >> 8)) + (0.0722 * linear(a));
    double second = (0.2126 * linear(b >> 16)) + (0.7152 * linear(b >> 8)) + (0.0722 * linear(b));
    return (MAX(first, second) + 0.05) / (MIN(first, second) + 0.05);
}

bool ink_is_dark(uint32_t argb) {
    return ink_contrast(argb, WHITE) > ink_contrast(argb, BLACK);
}

/* Keeps as much of the ink's hue as the contrast allows. */
static uint32_t make_legible(uint32_t ink, uint32_t ground, double contrast) {
    uint32_t far = ink_is_dark(ground) ? WHITE : BLACK;
    for (int step = 0; step < 20; step++) {
        uint32_t mixed = ink_mix(ink, far, step / 20.0);
        if (ink_contrast(mixed, ground) >= contrast)
            return mixed;
    }
    return far;
}

static void set_background(struct theme *theme, uint32_t argb) {
    static const double contrasts[INK_COUNT] = {
        [INK_TEXT] = 12,    [INK_NOTE] = 6,   [INK_PRICE] = 7, [INK_TAG] = 5,
        [INK_ACCENT] = 2.5, [INK_BANNER] = 2, [INK_TITLE] = 9, [INK_HEADING] = 5};
    uint32_t ground = argb | BLACK;
    if (argb != ground)
        theme->opacity = (argb >> 24) / 255.0;
    for (int ink = INK_TEXT; ink < INK_COUNT; ink++) {
        bool is_on_banner = theme->has_banners && ink >= INK_TITLE;
        bool is_band = theme->has_banners && ink == INK_ACCENT;
        if (!is_on_banner && !is_band)
            theme->inks[ink] = make_legible(theme->inks[ink], ground, contrasts[ink]);
    }
    theme->inks[INK_BACKGROUND] = ground;
}

/* The accent also takes the place of the colours that the theme has to go with its own. */
static void set_accent(struct theme *theme, uint32_t argb) {
    uint32_t *inks = theme->inks;
    uint32_t legible = make_legible(argb, inks[INK_BACKGROUND], 3.5);
    if (inks[INK_PRICE] != inks[INK_TEXT])
        inks[INK_PRICE] = legible;
    if (theme->kind == THEME_CLEAN || theme->kind == THEME_NIGHT)
        inks[INK_HEADING] = legible;
    if (theme->kind == THEME_NIGHT)
        inks[INK_TITLE] = legible;
    inks[INK_TAG] = legible;
    inks[INK_ACCENT] = argb;
}

static void set_colours(struct theme *theme, const struct table_style *style) {
    uint32_t *inks = theme->inks;
    bool has_plain_prices = inks[INK_PRICE] == inks[INK_TEXT];
    /* A colour chosen for the headings is meant to be seen against the background. */
    theme->has_banners = theme->has_banners && !style->heading_color.set;
    if (style->background.set)
        set_background(theme, style->background.argb);
    if (style->color.set) {
        inks[INK_TEXT] = style->color.argb;
        inks[INK_NOTE] = ink_mix(inks[INK_TEXT], inks[INK_BACKGROUND], 0.22);
    }
    if (has_plain_prices)
        inks[INK_PRICE] = inks[INK_TEXT];
    if (style->accent.set)
        set_accent(theme, style->accent.argb);
    if (style->heading_color.set)
        inks[INK_TITLE] = inks[INK_HEADING] = style->heading_color.argb;
    inks[INK_SUBTITLE] = inks[INK_LABEL] = inks[INK_NOTE];
    if (theme->has_banners) {
        if (ink_contrast(inks[INK_TITLE], inks[INK_ACCENT]) < 3)
            inks[INK_TITLE] = make_legible(inks[INK_TITLE], inks[INK_ACCENT], 9);
        inks[INK_SUBTITLE] = inks[INK_TITLE];
        inks[INK_LABEL] = inks[INK_HEADING] = make_legible(inks[INK_HEADING], inks[INK_BANNER], 3);
    }
}

struct theme theme_resolve(const struct table_style *style) {
    static const struct theme *const themes[] = {[THEME_PAPER] = &paper,
                                                 [THEME_CHALK] = &chalk,
                                                 [THEME_NIGHT] = &night,
                                                 [THEME_CLEAN] = &clean,
                                                 [THEME_DINER] = &diner};
    struct theme theme = *themes[style->theme];
    theme.kind = style->theme;
    theme.opacity = PANEL_OPACITY;
    set_colours(&theme, style);
    for (int face = 0; face < FACE_COUNT; face++) {
        const char *font = style->texts[face <= FACE_HEADING ? TABLE_HEADING_FONT : TABLE_FONT];
        if (font && *font)
            theme.faces[face] = (struct face_style){.font = font, .scale = 1, .is_users = true};
    }
    return theme;
}
