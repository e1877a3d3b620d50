/* The colour tags in the stream of a HEIC or an AVIF, which libheif 1.15 does not pass on. Part of
 * the video module. */
#pragma once

#include "media/worker/heif_boxes.h"

/* Sets the primaries and the transfer. Only headers are read. */
typedef void heif_colour_reader(const struct heif_stream *stream, struct colour_tags *tags);
heif_colour_reader heif_colour_read;
