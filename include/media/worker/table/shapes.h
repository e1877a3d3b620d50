/* Paths and colours that a board's frames, ornaments and boxes share. */
#pragma once

#include "media/worker/table/box.h"

void shape_set_ink(cairo_t *cairo, uint32_t argb, double opacity);
void shape_rounded(cairo_t *cairo, struct area area, double radius);
void shape_circle(cairo_t *cairo, double x, double y, double radius);
void shape_diamond(cairo_t *cairo, double x, double y, double radius);
/* Fills a level line about `y`, on whole pixels so that all of one thickness look alike. */
void shape_fill_rule(cairo_t *cairo, double x, double y, double width, double thickness);
/* A line that wavers as a hand does, by up to `sway`. */
void shape_freehand(cairo_t *cairo, double x, double y, double to_x, double to_y, double sway);
