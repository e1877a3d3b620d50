/* Packets to frames in ordinary memory, by software or by hardware. */
#pragma once

#include "media/worker/video_file.h"

#include <libavcodec/avcodec.h>

enum decoding { DECODING_SOFTWARE, DECODING_VAAPI, DECODING_V4L2_STATELESS, DECODING_V4L2 };

struct video_decoder {
    enum decoding way;
    AVCodecContext *context;
    enum AVPixelFormat device_format; /* of frames that have to be copied from the device */
    bool has_packet;                  /* the file's packet has not been taken yet */
    bool is_draining;
    char failure[120]; /* why the hardware has stopped; empty while all is well */
};

/* Replaces the decoder that was open, but only if it succeeds. */
bool video_decoder_open(struct video_decoder *decoder, const struct video_file *file,
                        enum decoding way, GError **error);
void video_decoder_finish(struct video_decoder *decoder);
/* False at the end of the file, and once `failure` is set. */
bool video_decoder_read(struct video_decoder *decoder, struct video_file *file, AVFrame *frame);
/* After the file has been moved. */
void video_decoder_reset(struct video_decoder *decoder, const struct video_file *file);
/* Only hardware fails. The first reason is kept. */
void video_decoder_fail(struct video_decoder *decoder, const char *reason);
const char *video_decoding_name(enum decoding way);
