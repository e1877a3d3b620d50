#pragma once

#include <stddef.h>
#include <stdint.h>

/* Named as in drm_fourcc.h: the highest bits of a little-endian pixel come first. */
enum pixel_format {
    PIXEL_XRGB8888,
    PIXEL_ARGB8888,
    PIXEL_XBGR8888,
    PIXEL_RGB888,
    PIXEL_BGR888,
    PIXEL_RGB565,
    PIXEL_BGR565,
};

/* A buffer to draw into. It may be write-combined: write it once, in order, and never read it. */
struct frame {
    uint8_t *pixels;
    int width, height;
    ptrdiff_t stride;
    enum pixel_format format;
    int age; /* it holds what was drawn this many frames ago; 0 if its content is unknown */
};
