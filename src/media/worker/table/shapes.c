#include "media/worker/table/shapes.h"

#include "media/worker/canvas.h"
#include "media/worker/table/texture.h"

#include <math.h>

void shape_set_ink(cairo_t *cairo, uint32_t argb, double opacity) {
    canvas_set_colour(cairo, ink_mix(argb & 0xffffff, argb, opacity));
}

void shape_rounded(cairo_t *cairo, struct area area, double radius) {
    radius = MIN(radius, MIN(area.width, area.height) / 2);
    double left = area.x + radius, right = area.x + area.width - radius;
    double top = area.y + radius, bottom = area.y + area.height - radius;
    cairo_new_sub_path(cairo);
    cairo_arc(cairo, right, bottom, radius, 0, M_PI_2);
    cairo_arc(cairo, left, bottom, radius, M_PI_2, M_PI);
    cairo_arc(cairo, left, top, radius, M_PI, 3 * M_PI_2);
    cairo_arc(cairo, right, top, radius, 3 * M_PI_2, 2 * M_PI);
    cairo_close_path(cairo);
}

void shape_circle(cairo_t *cairo, double x, double y, double radius) {
    cairo_new_sub_path(cairo);
    cairo_arc(cairo, x, y, radius, 0, 2 * M_PI);
}

void shape_diamond(cairo_t *cairo, double x, double y, double radius) {
    cairo_move_to(cairo, x - radius, y);
    cairo_line_to(cairo, x, y - radius);
    cairo_line_to(cairo, x + radius, y);
    cairo_line_to(cairo, x, y + radius);
    cairo_close_path(cairo);
}

void shape_fill_rule(cairo_t *cairo, double x, double y, double width, double thickness) {
    cairo_matrix_t matrix;
    cairo_get_matrix(cairo, &matrix);
    double scale = matrix.yy, pixels = MAX(1, round(thickness * scale));
    cairo_rectangle(cairo, x, round((y * scale) - (pixels / 2)) / scale, width, pixels / scale);
    cairo_fill(cairo);
}

void shape_freehand(cairo_t *cairo, double x, double y, double to_x, double to_y, double sway) {
    double length = MAX(1, hypot(to_x - x, to_y - y));
    int steps = (int)ceil(length / 14);
    uint32_t seed = (uint32_t)(int)(x + (7 * y));
    cairo_new_sub_path(cairo);
    for (int i = 0; i <= steps; i++) {
        double along = (double)i / steps;
        double aside = sway / length *
                       ((1.6 * texture_noise(along * length / 170, 0, seed)) +
                        (0.4 * texture_noise(along * length / 35, 9, seed)) - 1);
        cairo_line_to(cairo, x + (along * (to_x - x)) - (aside * (to_y - y)),
                      y + (along * (to_y - y)) + (aside * (to_x - x)));
    }
}
