#pragma once

#include "parse/photo_tags.h"

/* IPTC's records, bare or among Photoshop's resources. */
void iptc_read_tags(const guint8 *bytes, size_t size, struct photo_tags *tags);
