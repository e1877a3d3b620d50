#include "base/view.h"

#include <sys/param.h>

struct view view_for_panel(int panel_width, int panel_height, int rotation,
                           const struct wall *wall) {
    static const struct wall alone = {1, 1, 1, 1, 0};
    if (!wall)
        wall = &alone;
    struct view view = {.rotation = rotation};
    int width = view_is_sideways(&view) ? panel_height : panel_width;
    int height = view_is_sideways(&view) ? panel_width : panel_height;
    view.width = (wall->columns * (width + wall->gap)) - wall->gap;
    view.height = (wall->rows * (height + wall->gap)) - wall->gap;
    view.tile = (struct rect){(wall->column - 1) * (width + wall->gap),
                              (wall->row - 1) * (height + wall->gap), width, height};
    return view;
}

bool view_equal(const struct view *a, const struct view *b) {
    return a->width == b->width && a->height == b->height && a->rotation == b->rotation &&
           a->screen_side == b->screen_side && rect_equal(a->tile, b->tile);
}

bool view_is_sideways(const struct view *view) {
    return view->rotation % 180 != 0;
}

struct rect view_canvas(const struct view *view) {
    return (struct rect){0, 0, view->width, view->height};
}

static struct rect turn(struct rect rect, int width, int height, int rotation) {
    int from_right = width - rect.x - rect.width;
    int from_bottom = height - rect.y - rect.height;
    switch (rotation) {
    case 90:
        return (struct rect){from_bottom, rect.x, rect.height, rect.width};
    case 180:
        return (struct rect){from_right, from_bottom, rect.width, rect.height};
    case 270:
        return (struct rect){rect.y, from_right, rect.height, rect.width};
    default:
        return rect;
    }
}

struct rect view_turn(const struct view *view, struct rect viewer) {
    return turn(viewer, view->width, view->height, view->rotation);
}

struct axis view_axis(const struct view *view, int turned) {
    int viewer = view_is_sideways(view) ? 1 - turned : turned;
    bool flipped = view->rotation == 180 || view->rotation == (turned == 0 ? 90 : 270);
    return (struct axis){viewer, flipped, viewer == 0 ? view->width : view->height};
}

void view_unturn_point(int rotation, double *x, double *y) {
    for (int turned = 0; turned < rotation; turned += 90) {
        double across = *x;
        *x = *y;
        *y = 1 - across;
    }
}

double view_scale(const struct view *view) {
    return (view->screen_side ? view->screen_side : MIN(view->width, view->height)) / 1080.0;
}
