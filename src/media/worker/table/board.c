#include "media/worker/table/board.h"

#include "media/worker/canvas.h"
#include "media/worker/table/frame.h"
#include "media/worker/table/paint.h"
#include "media/worker/table/shapes.h"
#include "media/worker/table/texture.h"

#include <math.h>

/* How much of a backdrop shows through the background. */
#define BACKDROP_ON_LIGHT 0.2
#define BACKDROP_ON_DARK 0.26
#define PANEL_CORNER 30
#define MAX_BACKDROP_SIDE 1e6

struct board {
    struct layout *layout;
    GArray *boxes;
    struct source *logo, *backdrop;
    bool is_panel;
};

/* Paints the part within `crop` of a picture that fills `place`. */
static bool paint_picture(cairo_t *cairo, struct source *source, struct rect place,
                          struct rect crop, double opacity, GError **error) {
    struct rect seen = rect_intersect(place, crop);
    if (rect_is_empty(seen))
        return true;
    scoped_image picture = {0};
    struct scaling scaling = {
        place.width, place.height, {seen.x - place.x, seen.y - place.y, seen.width, seen.height}};
    if (!canvas_create(&picture, seen.width, seen.height, 4, 0, error) ||
        !source_draw(source, scaling, 0, &picture, error))
        return false;
    cairo_surface_t *surface = canvas_surface(&picture, CAIRO_FORMAT_ARGB32);
    cairo_save(cairo);
    cairo_set_source_surface(cairo, surface, seen.x, seen.y);
    cairo_paint_with_alpha(cairo, opacity);
    cairo_restore(cairo);
    cairo_surface_destroy(surface);
    return true;
}

static bool paint_backdrop(cairo_t *cairo, const struct artwork *artwork, struct rect crop,
                           GError **error) {
    const struct board *board = artwork->data;
    struct source *source = board->backdrop;
    double scale = MAX(artwork->width / source->width, artwork->height / source->height);
    int width = (int)ceil(MIN(source->width * scale, MAX_BACKDROP_SIDE));
    int height = (int)ceil(MIN(source->height * scale, MAX_BACKDROP_SIDE));
    struct rect place = {(artwork->width - width) / 2, (artwork->height - height) / 2, width,
                         height};
    bool is_dark = ink_is_dark(board->layout->theme.inks[INK_BACKGROUND]);
    return paint_picture(cairo, source, place, crop, is_dark ? BACKDROP_ON_DARK : BACKDROP_ON_LIGHT,
                         error);
}

static bool paint_logo(cairo_t *cairo, const struct board *board, struct rect crop,
                       GError **error) {
    double scale = board->layout->scale;
    for (guint i = 0; i < board->boxes->len; i++) {
        const struct layout_box *box = &g_array_index(board->boxes, struct layout_box, i);
        if (box->kind != BOX_LOGO)
            continue;
        struct rect place = {(int)lround(box->area.x * scale), (int)lround(box->area.y * scale),
                             (int)lround(box->area.width * scale),
                             (int)lround(box->area.height * scale)};
        return paint_picture(cairo, board->logo, place, crop, 1, error);
    }
    return true;
}

static void cut_panel(cairo_t *cairo, const struct artwork *artwork, const struct layout *layout) {
    cairo_save(cairo);
    shape_rounded(cairo, (struct area){0, 0, artwork->width, artwork->height},
                  PANEL_CORNER * sqrt(layout->trim) * layout->scale);
    cairo_set_operator(cairo, CAIRO_OPERATOR_DEST_IN);
    cairo_set_source_rgba(cairo, 0, 0, 0, layout->theme.opacity);
    cairo_fill(cairo);
    cairo_restore(cairo);
}

static void paint_boxes(cairo_t *cairo, const struct board *board) {
    const struct layout *layout = board->layout;
    bool is_chalk = layout->theme.kind == THEME_CHALK;
    if (is_chalk)
        cairo_push_group(cairo);
    cairo_save(cairo);
    cairo_scale(cairo, layout->scale, layout->scale);
    boxes_paint(cairo, &layout->theme, board->boxes);
    cairo_restore(cairo);
    if (!is_chalk)
        return;
    cairo_pattern_t *gaps = texture_chalk_gaps(layout->scale);
    cairo_set_operator(cairo, CAIRO_OPERATOR_DEST_OUT);
    cairo_set_source(cairo, gaps);
    cairo_paint(cairo);
    cairo_pattern_destroy(gaps);
    cairo_pop_group_to_source(cairo);
    cairo_paint(cairo);
}

static bool draw(const struct artwork *artwork, struct rect crop, struct image *out,
                 GError **error) {
    const struct board *board = artwork->data;
    const struct layout *layout = board->layout;
    struct rect seen = rect_intersect(crop, (struct rect){0, 0, artwork->width, artwork->height});
    if (rect_is_empty(seen))
        return true;
    struct image part =
        canvas_part(out, (struct rect){seen.x - crop.x, seen.y - crop.y, seen.width, seen.height});
    texture_fill(layout, seen, &part);
    g_autoptr(cairo_t) cairo = canvas_cairo(&part, seen.x, seen.y);
    if (board->backdrop && !paint_backdrop(cairo, artwork, seen, error))
        return false;
    cairo_save(cairo);
    cairo_scale(cairo, artwork->width / layout->width, artwork->height / layout->height);
    board_frame_draw(cairo, layout, board->is_panel);
    cairo_restore(cairo);
    if (board->is_panel)
        cut_panel(cairo, artwork, layout);
    paint_boxes(cairo, board);
    if (cairo_status(cairo) != CAIRO_STATUS_SUCCESS)
        return refuse(error, "cannot draw the table: %s",
                      cairo_status_to_string(cairo_status(cairo)));
    return paint_logo(cairo, board, seen, error);
}

static void destroy(void *data) {
    struct board *board = data;
    g_array_unref(board->boxes);
    layout_destroy(board->layout);
    g_free(board);
}

bool board_make(struct artwork *artwork, const struct board_request *request, int *pages,
                GError **error) {
    if (request->width < 1 || request->height < 1)
        return refuse(error, "there is no room for the table");
    struct source *logo = request->logo;
    struct layout *layout = layout_create(request->table, request->width, request->height,
                                          logo ? logo->width / logo->height : 0, request->context);
    *pages = layout->pages;
    struct board *board = g_new(struct board, 1);
    *board = (struct board){layout, layout_page(layout, MAX(0, request->page) % layout->pages),
                            logo, request->backdrop, request->table->is_over_picture};
    *artwork = (struct artwork){.width = request->width,
                                .height = request->height,
                                .draw = draw,
                                .data = board,
                                .destroy = destroy};
    return true;
}
