#pragma once

#include "parse/photo_tags.h"

/* An EXIF block, with or without its "Exif" header, or a TIFF file. */
void exif_read_tags(const guint8 *bytes, size_t size, struct photo_tags *tags);
