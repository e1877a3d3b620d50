#include "media/worker/table/ornament.h"

#include "media/worker/table/shapes.h"

#include <math.h>

/* A flourish starts at the origin, next to the title, and runs along the x axis for the theme's
 * `flourish`. It keeps within 0.45 of that axis. */

static void add_leaf(cairo_t *cairo, double x, double y, double angle, double length) {
    cairo_save(cairo);
    cairo_translate(cairo, x, y);
    cairo_rotate(cairo, angle);
    cairo_scale(cairo, length, length);
    cairo_move_to(cairo, 0, 0);
    cairo_curve_to(cairo, 0.25, -0.22, 0.65, -0.2, 1, 0);
    cairo_curve_to(cairo, 0.65, 0.17, 0.3, 0.2, 0, 0);
    cairo_restore(cairo);
}

static double stem(double x) {
    return 0.06 * sin(2.7 * x);
}

static void draw_sprig(cairo_t *cairo, const struct theme *theme) {
    shape_set_ink(cairo, theme->inks[INK_ACCENT], 1);
    for (int i = 0; i <= 31; i++)
        cairo_line_to(cairo, i * 0.05, stem(i * 0.05));
    cairo_set_line_width(cairo, 0.02);
    cairo_stroke(cairo);
    for (int i = 0; i < 10; i++) {
        double x = 0.2 + (0.135 * i), slope = 0.16 * cos(2.7 * x);
        add_leaf(cairo, x, stem(x), slope + (i % 2 ? 0.62 : -0.62), 0.46 - (0.014 * i));
    }
    add_leaf(cairo, 1.53, stem(1.53), -0.1, 0.36);
    cairo_fill(cairo);
    shape_set_ink(cairo, theme->inks[INK_HEADING], 1);
    shape_circle(cairo, 0.16, -0.13, 0.04);
    shape_circle(cairo, 0.24, 0.17, 0.04);
    cairo_fill(cairo);
}

static void draw_swirl(cairo_t *cairo, const struct theme *theme) {
    shape_set_ink(cairo, theme->inks[INK_ACCENT], 1);
    cairo_move_to(cairo, 0.04, 0.06);
    cairo_curve_to(cairo, 0.45, 0.26, 0.98, 0.12, 0.98, -0.14);
    cairo_curve_to(cairo, 0.98, -0.36, 0.66, -0.34, 0.68, -0.1);
    cairo_curve_to(cairo, 0.7, 0.2, 1.42, 0.24, 1.42, -0.04);
    cairo_curve_to(cairo, 1.42, -0.2, 1.2, -0.18, 1.23, -0.01);
    cairo_curve_to(cairo, 1.27, 0.18, 1.64, 0.16, 1.85, -0.02);
    cairo_set_line_width(cairo, 0.042);
    cairo_stroke(cairo);
    shape_set_ink(cairo, theme->inks[INK_HEADING], 1);
    cairo_move_to(cairo, 0.08, -0.14);
    cairo_curve_to(cairo, 0.2, -0.15, 0.33, -0.2, 0.42, -0.3);
    cairo_move_to(cairo, 0.08, 0.27);
    cairo_curve_to(cairo, 0.2, 0.3, 0.33, 0.35, 0.42, 0.41);
    cairo_stroke(cairo);
}

static void draw_lozenge(cairo_t *cairo, const struct theme *theme) {
    shape_set_ink(cairo, theme->inks[INK_ACCENT], 1);
    cairo_set_line_width(cairo, 0.016);
    shape_diamond(cairo, 0.3, 0, 0.2);
    for (int side = -1; side <= 1; side += 2) {
        cairo_move_to(cairo, 0.42, side * 0.2);
        cairo_line_to(cairo, 0.62, 0);
        cairo_move_to(cairo, 0.53, side * 0.09);
        cairo_line_to(cairo, 1.5, side * 0.09);
    }
    cairo_move_to(cairo, 0.62, 0);
    cairo_line_to(cairo, 2.2, 0);
    cairo_stroke(cairo);
    shape_diamond(cairo, 0.3, 0, 0.09);
    shape_diamond(cairo, 2.24, 0, 0.05);
    cairo_fill(cairo);
}

static void add_sparkle(cairo_t *cairo, double x, double y, double radius) {
    static const double tips[][2] = {{0.75, 0}, {0, 1}, {-0.75, 0}, {0, -1}};
    cairo_move_to(cairo, x, y - radius);
    for (int i = 0; i < 4; i++) {
        const double *from = tips[(i + 3) % 4], *to = tips[i];
        cairo_curve_to(cairo, x + (0.2 * radius * from[0]), y + (0.2 * radius * from[1]),
                       x + (0.2 * radius * to[0]), y + (0.2 * radius * to[1]), x + (radius * to[0]),
                       y + (radius * to[1]));
    }
}

static void draw_sparkles(cairo_t *cairo, const struct theme *theme) {
    shape_set_ink(cairo, theme->inks[INK_TITLE], 1);
    add_sparkle(cairo, 0.48, 0, 0.42);
    add_sparkle(cairo, 0.98, -0.2, 0.22);
    add_sparkle(cairo, 1.2, 0.2, 0.15);
    cairo_fill(cairo);
}

void ornament_draw_flourish(cairo_t *cairo, const struct theme *theme,
                            const struct layout_box *box) {
    static void (*const flourishes[])(cairo_t *,
                                      const struct theme *) = {[THEME_PAPER] = draw_sprig,
                                                               [THEME_CHALK] = draw_swirl,
                                                               [THEME_NIGHT] = draw_lozenge,
                                                               [THEME_DINER] = draw_sparkles};
    struct area area = box->area;
    cairo_save(cairo);
    cairo_translate(cairo, area.x + (box->points_left ? area.width : 0),
                    area.y + (area.height / 2));
    cairo_scale(cairo, box->points_left ? -box->size : box->size, box->size);
    cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    flourishes[theme->kind](cairo, theme);
    cairo_restore(cairo);
}

void ornament_draw_underline(cairo_t *cairo, const struct theme *theme,
                             const struct layout_box *box) {
    struct area area = box->area;
    double em = box->size, y = area.y + (area.height / 2);
    shape_set_ink(cairo, theme->inks[INK_ACCENT], 1);
    switch (theme->kind) {
    case THEME_PAPER:
        shape_fill_rule(cairo, area.x, y - (0.07 * em), area.width, 0.05 * em);
        shape_fill_rule(cairo, area.x, y + (0.05 * em), area.width, 0.02 * em);
        break;
    case THEME_CHALK:
        shape_set_ink(cairo, theme->inks[INK_HEADING], 0.8);
        shape_freehand(cairo, area.x, y, area.x + area.width, y - (0.04 * em), 0.1 * em);
        cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
        cairo_set_line_width(cairo, 0.075 * em);
        cairo_stroke(cairo);
        break;
    case THEME_NIGHT:
        shape_set_ink(cairo, theme->inks[INK_ACCENT], 0.7);
        shape_fill_rule(cairo, area.x, y, area.width, 0.025 * em);
        shape_set_ink(cairo, theme->inks[INK_ACCENT], 1);
        shape_diamond(cairo, area.x + (0.1 * em), y, 0.11 * em);
        shape_diamond(cairo, area.x + area.width - (0.1 * em), y, 0.11 * em);
        cairo_fill(cairo);
        break;
    case THEME_CLEAN:
        shape_set_ink(cairo, theme->inks[INK_TEXT], 1);
        shape_fill_rule(cairo, area.x, y, area.width, 0.09 * em);
        break;
    case THEME_DINER:
        shape_fill_rule(cairo, area.x, y, area.width, 0.12 * em);
        break;
    }
}
