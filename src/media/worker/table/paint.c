#include "media/worker/table/paint.h"

#include "media/worker/table/ornament.h"
#include "media/worker/table/shapes.h"

#include <math.h>

#define FAINT 0.52
/* In ems. */
#define DOT_PITCH 0.27

static double opacity_of(const struct layout_box *box) {
    return box->is_faint ? FAINT : 1;
}

static void show_line(cairo_t *cairo, const struct layout_box *box, double x, double baseline) {
    /* cairo puts a glyph on a whole pixel. One just between two could go either way by the crop. */
    cairo_matrix_t matrix;
    cairo_get_matrix(cairo, &matrix);
    cairo_save(cairo);
    cairo_translate(cairo, (round(x * matrix.xx) + 0.0137) / matrix.xx,
                    round(baseline * matrix.yy) / matrix.yy);
    phrase_draw(cairo, box->phrase, box->line, box->size);
    cairo_restore(cairo);
}

static void paint_text(cairo_t *cairo, const struct theme *theme, const struct layout_box *box) {
    struct area area = box->area;
    double em = box->size, baseline = area.y + (box->phrase->ascent * em);
    if (box->ink == INK_TITLE && theme->has_banners && ink_is_dark(theme->inks[INK_ACCENT])) {
        shape_set_ink(cairo, ink_mix(theme->inks[INK_ACCENT], 0xff000000, 0.5), 1);
        show_line(cairo, box, area.x + (0.04 * em), baseline + (0.045 * em));
    }
    shape_set_ink(cairo, theme->inks[box->ink], opacity_of(box));
    show_line(cairo, box, area.x, baseline);
    /* Hatched letters are faint from afar, unless the chalk goes over them again. */
    if (theme->kind == THEME_CHALK && (box->ink == INK_TITLE || box->ink == INK_HEADING))
        show_line(cairo, box, area.x + MAX(1, 0.012 * em), baseline);
    if (box->is_struck) {
        shape_set_ink(cairo, theme->inks[box->ink], 0.7);
        shape_fill_rule(cairo, area.x, baseline - (0.4 * box->phrase->cap_height * em), area.width,
                        0.055 * em);
    }
}

static void paint_tag(cairo_t *cairo, const struct theme *theme, const struct layout_box *box) {
    struct area area = box->area;
    uint32_t ink = theme->inks[box->ink];
    double line = 0.05 * area.height;
    /* The words for sold out are reversed, so as not to be taken for one more tag. */
    if (box->ink != INK_TAG) {
        shape_set_ink(cairo, ink, 1);
        shape_rounded(cairo, area, 0.18 * area.height);
        cairo_fill(cairo);
        ink = theme->inks[INK_BACKGROUND];
    } else if (theme->has_filled_tags) {
        shape_set_ink(cairo, ink, 0.13 * opacity_of(box));
        shape_rounded(cairo, area, area.height);
        cairo_fill(cairo);
    } else {
        shape_set_ink(cairo, ink, 0.7 * opacity_of(box));
        shape_rounded(cairo,
                      (struct area){area.x + (line / 2), area.y + (line / 2), area.width - line,
                                    area.height - line},
                      area.height);
        cairo_set_line_width(cairo, line);
        cairo_stroke(cairo);
    }
    shape_set_ink(cairo, ink, opacity_of(box));
    show_line(cairo, box, area.x + ((area.width - (box->line.width * box->size)) / 2),
              area.y +
                  ((area.height + ((box->phrase->ascent - box->phrase->descent) * box->size)) / 2));
}

/* The dots of all rows lie on one lattice, so that they line up. */
static void paint_leader(cairo_t *cairo, const struct theme *theme, const struct layout_box *box) {
    struct area area = box->area;
    if (theme->kind == THEME_NIGHT) {
        shape_set_ink(cairo, theme->inks[INK_ACCENT], 0.42 * opacity_of(box));
        shape_fill_rule(cairo, area.x, area.y + (area.height / 2), area.width, 0.02 * box->size);
        return;
    }
    double pitch = DOT_PITCH * box->size, radius = 0.04 * box->size;
    for (int i = (int)ceil(area.x / pitch); i * pitch <= area.x + area.width; i++)
        shape_circle(cairo, i * pitch, area.y + (area.height / 2), radius);
    shape_set_ink(cairo, theme->inks[INK_NOTE], 0.7 * opacity_of(box));
    cairo_fill(cairo);
}

static void paint_box(cairo_t *cairo, const struct theme *theme, const struct layout_box *box) {
    struct area area = box->area;
    switch (box->kind) {
    case BOX_TEXT:
        paint_text(cairo, theme, box);
        break;
    case BOX_TAG:
        paint_tag(cairo, theme, box);
        break;
    case BOX_LEADER:
        paint_leader(cairo, theme, box);
        break;
    case BOX_DIVIDER:
        shape_set_ink(cairo, theme->inks[INK_NOTE], 0.24);
        shape_fill_rule(cairo, area.x, area.y + (area.height / 2), area.width, 0.028 * box->size);
        break;
    case BOX_UNDERLINE:
        ornament_draw_underline(cairo, theme, box);
        break;
    case BOX_FLOURISH:
        ornament_draw_flourish(cairo, theme, box);
        break;
    case BOX_DOT:
        shape_set_ink(cairo, theme->inks[box->is_faint ? INK_NOTE : INK_ACCENT],
                      box->is_faint ? 0.3 : 1);
        shape_rounded(cairo, area, area.height);
        cairo_fill(cairo);
        break;
    case BOX_BANNER:
        shape_set_ink(cairo, theme->inks[INK_BANNER], 1);
        shape_rounded(cairo, area, 0.3 * box->size);
        cairo_fill(cairo);
        break;
    case BOX_LOGO:
        break;
    }
}

void boxes_paint(cairo_t *cairo, const struct theme *theme, const GArray *boxes) {
    for (guint i = 0; i < boxes->len; i++)
        paint_box(cairo, theme, &g_array_index(boxes, struct layout_box, i));
}
