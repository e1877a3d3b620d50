/* The decoders that may run. FFmpeg has hundreds more, for games and forgotten programs, which are
 * seldom checked against hostile files. */
#pragma once

#include <glib.h>
#include <libavformat/avformat.h>

/* With commas between them. */
extern const char video_codec_names[];

/* The software decoder for a track. The error says what the track is, and what to do. */
const AVCodec *video_codec_find(const AVStream *stream, GError **error);
