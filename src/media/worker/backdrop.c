#include "media/worker/backdrop.h"

#include "media/worker/canvas.h"
#include "media/worker/fit.h"

#include <math.h>

#define LONGER_SIDE 192
#define RADIUS 6
#define PASSES 3
/* Dim enough that the picture stands out, and that white lettering reads on it. */
#define SHADE 0x66000000

static void blur_line(uint8_t *line, int count, ptrdiff_t step) {
    uint8_t before[LONGER_SIDE];
    for (int i = 0; i < count; i++)
        before[i] = line[i * step];
    for (int i = 0; i < count; i++) {
        int sum = RADIUS;
        for (int k = i - RADIUS; k <= i + RADIUS; k++)
            sum += before[CLAMP(k, 0, count - 1)];
        line[i * step] = (uint8_t)(sum / ((2 * RADIUS) + 1));
    }
}

bool backdrop_create(struct image *blurred, struct source *source, const struct view *view,
                     GError **error) {
    double scale = (double)LONGER_SIDE / MAX(view->width, view->height);
    struct scaling scaling = scaling_to_cover(source, MAX(1, (int)lround(view->width * scale)),
                                              MAX(1, (int)lround(view->height * scale)));
    struct rect size = view_turn(view, scaling.crop);
    if (!canvas_create(blurred, size.width, size.height, 4, 0, error) ||
        !source_draw(source, scaling, view->rotation, blurred, error))
        return false;
    for (int pass = 0; pass < PASSES; pass++) {
        for (int i = 0; i < blurred->height * 4; i++)
            blur_line(image_at(blurred, 0, i / 4) + (i % 4), blurred->width, 4);
        for (int i = 0; i < blurred->width * 4; i++)
            blur_line(blurred->pixels + i, blurred->height, blurred->stride);
    }
    g_autoptr(cairo_t) cairo = canvas_cairo(blurred, 0, 0);
    canvas_set_colour(cairo, SHADE);
    cairo_paint(cairo);
    return true;
}

void backdrop_lay_under(const struct image *blurred, const struct view *view, struct rect area,
                        const struct image *image) {
    struct rect canvas = view_turn(view, view_canvas(view));
    g_autoptr(cairo_t) cairo = canvas_cairo(image, 0, 0);
    cairo_scale(cairo, (double)image->width / area.width, (double)image->height / area.height);
    cairo_translate(cairo, -area.x, -area.y);
    cairo_scale(cairo, (double)canvas.width / blurred->width,
                (double)canvas.height / blurred->height);
    cairo_surface_t *surface = canvas_surface(blurred, CAIRO_FORMAT_RGB24);
    cairo_set_source_surface(cairo, surface, 0, 0);
    cairo_surface_destroy(surface);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_set_operator(cairo, CAIRO_OPERATOR_DEST_OVER);
    cairo_paint(cairo);
}
