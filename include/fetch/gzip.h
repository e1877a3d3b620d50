/* libcurl's own decoder takes a stream that stops halfway for a whole one. */
#pragma once

#include <glib.h>

/* It stops early, with a result of more than `limit` bytes, once it has that many. */
GByteArray *gzip_unpack(const GByteArray *packed, size_t limit, GError **error);
