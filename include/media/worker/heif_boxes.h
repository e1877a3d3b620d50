/* Makes a HEIC or an AVIF fit for any libheif, by changing its boxes in memory. */
#pragma once

#include "media/worker/colour_map.h"

#include <stddef.h>

/* The main picture, or its first tile, as it lies in the file. */
struct heif_stream {
    bool is_av1;          /* and else HEVC */
    const uint8_t *setup; /* NULL for any other codec */
    const uint8_t *data;
    size_t setup_size, data_size;
};

/* What the file says of its main picture. */
struct heif_layout {
    /* The part of the stored picture that shows: its size, which is 0 for all of it, and how far
     * its middle lies from the picture's. */
    double width, height, right, down;
    int orientation; /* as EXIF numbers them */
    struct colour_tags colour;
    struct heif_stream stream;
};

/* Drops the thumbnails, and the references that libheif before 1.18 refuses, as iOS 18 writes. */
void heif_simplify_references(uint8_t *file, size_t size);

/* Takes the crop, the turn and the mirror out of the file, for the caller to apply. libheif 1.15
 * misses those that are listed before the picture's size. */
struct heif_layout heif_take_layout(uint8_t *file, size_t size);
