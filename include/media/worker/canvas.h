/* Images to draw on. */
#pragma once

#include "base/image.h"
#include "base/rect.h"

#include <cairo.h>
#include <glib.h>

#define CANVAS_MAX_PIXELS 140e6

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cairo_t, cairo_destroy)
#define scoped_image __attribute__((cleanup(image_finish))) struct image

/* Transparent. */
bool canvas_create(struct image *image, int width, int height, int pixel_size, int pad,
                   GError **error);
/* A part of an image, borrowed. */
struct image canvas_part(const struct image *image, struct rect rect);
/* Copies `from` into `to`, turned clockwise. Both have pixels of four bytes. */
void canvas_turn(const struct image *from, struct image *to, int rotation);
/* The bounds of the pixels that are not zero. */
struct rect canvas_ink(const struct image *image);

cairo_surface_t *canvas_surface(const struct image *image, cairo_format_t format);
/* Draws on `image`, whose first pixel lies at `x`, `y`. */
cairo_t *canvas_cairo(const struct image *image, int x, int y);
/* Straight 0xAARRGGBB. */
void canvas_set_colour(cairo_t *cairo, uint32_t argb);
