/* BMP, through gdk-pixbuf: libvips would hand it to ImageMagick. */
#pragma once

#include "media/worker/vips.h"

VipsImage *bmp_decode(GBytes *file, GError **error);
