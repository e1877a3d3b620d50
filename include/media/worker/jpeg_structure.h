/* What a JPEG's markers say, and whether one that has lost its last marker is otherwise whole. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct jpeg_structure {
    bool is_unusual; /* lossless, or of more than 8 bits, which libjpeg-turbo 2 does not decode */
    bool has_end;
    size_t frame_at; /* the marker that gives its size and depth */
    size_t size;     /* without the zeros after it */
    /* A scanner may give the height only after the pixels. Then where it belongs and where it is,
     * and else 0. */
    size_t height_at, late_height_at;
};

struct jpeg_structure jpeg_read_structure(const uint8_t *file, size_t size);

/* Decodes it to find out. */
bool jpeg_has_every_pixel(const uint8_t *file, size_t size);

/* Whether more pictures like the first follow it, as in a bare Motion JPEG stream. */
bool jpeg_is_stream(GBytes *file);

/* libvips takes every CMYK JPEG to be stored inverted, as Photoshop and libjpeg do it. Those from
 * PostScript's and PDF's encoder are not. */
bool jpeg_stores_plain_ink(GBytes *file);
