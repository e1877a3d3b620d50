/* A picture's EXIF, IPTC and XMP to what its captions show. */
#pragma once

#include "base/photo.h"

#include <glib.h>

#define PHOTO_MAX_METADATA ((size_t)1 << 20)
#define PHOTO_MAX_FIELD 2000

/* Any of the three may be NULL, and what is broken is passed over. `exif` may be a whole TIFF file.
 * `photo` starts empty. */
void photo_parse(GBytes *exif, GBytes *iptc, GBytes *xmp, struct photo *photo);
