/*
 * Two coordinate systems, both spanning the whole video wall:
 *
 *   viewer   upright, as people see it. The config and the effects' formulas use this one.
 *   turned   the same canvas turned clockwise by `rotation`, as the panel scans it. All pixels are
 *            stored this way, so that no frame needs a rotation pass.
 *
 * At 90 degrees, the viewer's pixel (x, y) is the turned pixel (height - 1 - y, x).
 */
#pragma once

#include "base/rect.h"

struct view {
    int width, height; /* the viewer's whole canvas, bezels included */
    struct rect tile;  /* this screen's part of it, in viewer coordinates */
    int rotation;      /* 0, 90, 180 or 270 */
    int screen_side;   /* for a zone, the shorter side of the canvas that it lies on; else 0 */
};

/* This screen's place in a wall, counted from 1. */
struct wall {
    int columns, rows, column, row;
    int gap; /* pixels hidden between two tiles */
};

/* `wall` is NULL for a screen that stands alone. */
struct view view_for_panel(int panel_width, int panel_height, int rotation,
                           const struct wall *wall);
bool view_equal(const struct view *a, const struct view *b);
bool view_is_sideways(const struct view *view);
struct rect view_canvas(const struct view *view);

struct rect view_turn(const struct view *view, struct rect viewer);

/* How the turned x axis (0) or y axis (1) lies in the viewer's canvas. */
struct axis {
    int viewer; /* 0 for the viewer's x, 1 for y */
    bool flipped;
    int length;
};

struct axis view_axis(const struct view *view, int turned);

/* Takes a point from 0 to 1 across the panel to 0 to 1 across the upright tile. */
void view_unturn_point(int rotation, double *x, double *y);

/* Real pixels for each pixel of a screen whose shorter side is 1080. A zone has its screen's. */
double view_scale(const struct view *view);
