#include "media/worker/table/frame.h"

#include "media/worker/table/shapes.h"
#include "media/worker/table/texture.h"

#include <math.h>

/* Here lengths are those of a whole screen's frame: a smaller board's is drawn scaled down. */
struct edges {
    const struct theme *theme;
    double width, height;
    struct area band;
};

/* Puts the origin at a corner, with both axes pointing inwards. */
static void enter_corner(cairo_t *cairo, const struct edges *edges, int corner) {
    bool is_right = corner == 1 || corner == 2, is_bottom = corner >= 2;
    cairo_save(cairo);
    cairo_translate(cairo, is_right ? edges->width : 0, is_bottom ? edges->height : 0);
    cairo_scale(cairo, is_right ? -1 : 1, is_bottom ? -1 : 1);
}

/* A quarter of a rule, `inset` from the edges, that curves in around a point near the corner. */
static void notched_rule(cairo_t *cairo, const struct edges *edges, double inset, double radius) {
    double centre = 26, angle = asin((inset - centre) / radius);
    cairo_move_to(cairo, edges->width / 2, inset);
    cairo_arc(cairo, centre, centre, radius, angle, M_PI_2 - angle);
    cairo_line_to(cairo, inset, edges->height / 2);
}

static void draw_paper(cairo_t *cairo, const struct edges *edges) {
    shape_set_ink(cairo, edges->theme->inks[INK_ACCENT], 1);
    for (int corner = 0; corner < 4; corner++) {
        enter_corner(cairo, edges, corner);
        notched_rule(cairo, edges, 26.5, 22);
        cairo_set_line_width(cairo, 3);
        cairo_stroke(cairo);
        notched_rule(cairo, edges, 34.5, 30);
        cairo_set_line_width(cairo, 1);
        cairo_stroke(cairo);
        shape_diamond(cairo, 30, 30, 7);
        cairo_fill(cairo);
        cairo_restore(cairo);
    }
}

static void draw_night(cairo_t *cairo, const struct edges *edges) {
    static const double outer[][2] = {{62, 25}, {62, 47}, {25, 47}, {25, 25},
                                      {47, 25}, {47, 62}, {25, 62}};
    for (int corner = 0; corner < 4; corner++) {
        enter_corner(cairo, edges, corner);
        shape_set_ink(cairo, edges->theme->inks[INK_ACCENT], 0.95);
        cairo_move_to(cairo, edges->width / 2, 25);
        for (size_t i = 0; i < G_N_ELEMENTS(outer); i++)
            cairo_line_to(cairo, outer[i][0], outer[i][1]);
        cairo_line_to(cairo, 25, edges->height / 2);
        cairo_set_line_width(cairo, 2);
        cairo_stroke(cairo);
        shape_set_ink(cairo, edges->theme->inks[INK_ACCENT], 0.55);
        cairo_move_to(cairo, edges->width / 2, 36.5);
        cairo_line_to(cairo, 36.5, 36.5);
        cairo_line_to(cairo, 36.5, edges->height / 2);
        cairo_set_line_width(cairo, 1);
        cairo_stroke(cairo);
        cairo_restore(cairo);
    }
}

static void fill_shadow(cairo_t *cairo, double length, double from, double to, double opacity) {
    for (int i = 0; i < 7; i++) {
        cairo_set_source_rgba(cairo, 0, 0, 0, opacity / 7);
        cairo_rectangle(cairo, 0, from, length, (to - from) * pow((i + 1) / 7.0, 1.7));
        cairo_fill(cairo);
    }
}

/* Along the x axis, with mitred ends. `light` is how much its side faces the lamp. */
static void draw_plank(cairo_t *cairo, double length, double depth, uint32_t seed, double light) {
    cairo_move_to(cairo, -1, -1);
    cairo_line_to(cairo, length + 1, -1);
    cairo_line_to(cairo, length - depth, depth);
    cairo_line_to(cairo, depth, depth);
    shape_set_ink(cairo, ink_mix(0xff6b4526, 0xff9a6b3d, light), 1);
    cairo_fill(cairo);
    for (int line = 0; line < 26; line++) {
        double at = 1.5 + ((depth - 3) * line / 25), tone = texture_noise(line, 0, seed);
        cairo_new_path(cairo);
        for (int x = 0; x < length; x += 24) {
            double y = at + (14 * (texture_noise(x / 260.0, at / 16, seed + 1) - 0.5) *
                             sin(M_PI * at / depth));
            cairo_line_to(cairo, CLAMP(x, at, length - at), y);
        }
        shape_set_ink(cairo, line % 3 ? 0xff3a2110 : 0xffd0a066, 0.08 + (0.3 * tone * tone));
        cairo_set_line_width(cairo, 0.6 + (1.4 * texture_noise(line, 5, seed)));
        cairo_stroke(cairo);
    }
    cairo_set_line_width(cairo, 2);
    shape_set_ink(cairo, 0xffe8c090, 0.5 - (0.3 * light));
    cairo_move_to(cairo, depth - 1, depth - 1);
    cairo_line_to(cairo, length - depth + 1, depth - 1);
    cairo_stroke(cairo);
    fill_shadow(cairo, length, 0, 7, 0.35);
}

static void draw_wood(cairo_t *cairo, const struct edges *edges) {
    static const double lights[] = {0.9, 0.45, 0.3, 0.65};
    double depth = edges->theme->frame_side;
    for (int pass = 0; pass < 2; pass++) {
        cairo_save(cairo);
        for (int side = 0; side < 4; side++) {
            double length = side % 2 ? edges->height : edges->width;
            if (pass == 0)
                fill_shadow(cairo, length, depth - 1, depth + (26 * lights[side]), 0.6);
            else
                draw_plank(cairo, length, depth, 40 + (2 * side), lights[side]);
            cairo_translate(cairo, length, 0);
            cairo_transform(cairo, &(cairo_matrix_t){.yx = 1, .xy = -1});
        }
        cairo_restore(cairo);
    }
    for (int corner = 0; corner < 4; corner++) {
        enter_corner(cairo, edges, corner);
        shape_set_ink(cairo, 0xff2a180a, 0.75);
        cairo_move_to(cairo, 0, 0);
        cairo_line_to(cairo, depth, depth);
        cairo_set_line_width(cairo, 1.5);
        cairo_stroke(cairo);
        cairo_restore(cairo);
    }
}

static void draw_chalk_line(cairo_t *cairo, const struct edges *edges) {
    double right = edges->width - 28, bottom = edges->height - 28;
    shape_freehand(cairo, 20, 28, right + 8, 28, 3);
    shape_freehand(cairo, 20, bottom, right + 8, bottom, 3);
    shape_freehand(cairo, 28, 20, 28, bottom + 8, 3);
    shape_freehand(cairo, right, 20, right, bottom + 8, 3);
    shape_set_ink(cairo, edges->theme->inks[INK_TEXT], 0.6);
    cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_width(cairo, 3);
    cairo_stroke(cairo);
}

static void draw_clean(cairo_t *cairo, const struct edges *edges) {
    shape_set_ink(cairo, edges->theme->inks[INK_ACCENT], 1);
    cairo_rectangle(cairo, 0, 0, edges->width + 9, 20);
    cairo_fill(cairo);
}

static void draw_checks(cairo_t *cairo, const struct edges *edges) {
    const uint32_t *inks = edges->theme->inks;
    int count = (2 * (int)(edges->width / 36)) + 1;
    double side = edges->width / count, top = edges->height - 36;
    for (int i = 0; i <= count; i++)
        cairo_rectangle(cairo, i * side, top + (i % 2 * 18), side, 18 + (i % 2 * 9));
    shape_set_ink(cairo, inks[INK_TEXT], 1);
    cairo_fill(cairo);
    shape_set_ink(cairo, inks[INK_ACCENT], 1);
    cairo_rectangle(cairo, 0, top - 6, edges->width + 9, 6);
    cairo_fill(cairo);
}

/* A canopy with a scalloped hem, and rays from behind the title. */
static void draw_canopy(cairo_t *cairo, const struct edges *edges, struct area band) {
    const uint32_t *inks = edges->theme->inks;
    int count = (2 * (int)(band.width / 110)) + 1;
    double pitch = band.width / count;
    for (int i = 0; i < count && band.height < edges->height - 1; i++) {
        cairo_save(cairo);
        cairo_translate(cairo, band.x + ((i + 0.5) * pitch), band.height + 4);
        cairo_scale(cairo, pitch / 2, 17);
        cairo_move_to(cairo, 1, -0.4);
        cairo_arc(cairo, 0, 0, 1, 0, M_PI);
        cairo_line_to(cairo, -1, -0.4);
        cairo_restore(cairo);
        shape_set_ink(cairo, inks[i % 2 ? INK_BANNER : INK_ACCENT], 1);
        cairo_fill(cairo);
    }
    cairo_save(cairo);
    cairo_rectangle(cairo, band.x, 0, band.width, band.height);
    cairo_clip(cairo);
    shape_set_ink(cairo, inks[INK_ACCENT], 1);
    cairo_paint(cairo);
    double x = band.x + (band.width / 2), y = band.height + 110;
    for (int ray = 0; ray < 31; ray++) {
        cairo_move_to(cairo, x, y);
        cairo_arc(cairo, x, y, band.width + y, M_PI * (1 + ((ray + 0.25) / 31)),
                  M_PI * (1 + ((ray + 0.75) / 31)));
    }
    shape_set_ink(cairo, 0xff000000, 0.07);
    cairo_fill(cairo);
    cairo_restore(cairo);
    if (band.height < edges->height - 1) {
        shape_set_ink(cairo, inks[INK_BACKGROUND], 1);
        cairo_rectangle(cairo, band.x, band.height - 3, band.width, 3);
        cairo_fill(cairo);
    }
}

static void draw_diner(cairo_t *cairo, const struct edges *edges) {
    draw_canopy(cairo, edges,
                edges->theme->has_banners ? edges->band : (struct area){0, 0, edges->width, 16});
    draw_checks(cairo, edges);
}

void board_frame_draw(cairo_t *cairo, const struct layout *layout, bool is_panel) {
    static void (*const frames[])(cairo_t *, const struct edges *) = {[THEME_PAPER] = draw_paper,
                                                                      [THEME_CHALK] = draw_wood,
                                                                      [THEME_NIGHT] = draw_night,
                                                                      [THEME_CLEAN] = draw_clean,
                                                                      [THEME_DINER] = draw_diner};
    double trim = layout->trim;
    struct area band = layout->band;
    struct edges edges = {.theme = &layout->theme,
                          .width = layout->width / trim,
                          .height = layout->height / trim,
                          .band = {band.x / trim, 0, band.width / trim, band.height / trim}};
    cairo_save(cairo);
    cairo_scale(cairo, trim, trim);
    if (is_panel && layout->theme.kind == THEME_CHALK)
        draw_chalk_line(cairo, &edges);
    else
        frames[layout->theme.kind](cairo, &edges);
    cairo_restore(cairo);
}
