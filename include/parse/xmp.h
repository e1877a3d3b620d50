#pragma once

#include "parse/photo_tags.h"

/* An XMP packet in UTF-8. */
void xmp_read_tags(const guint8 *bytes, size_t size, struct photo_tags *tags);
