#include "media/worker/deep_jpeg.h"

#include "media/worker/source.h"

#include <libavcodec/avcodec.h>
#include <libswscale/swscale.h>
#include <string.h>

#define PIXEL_SIZE 6
/* swscale may write this far past a row. */
#define SLACK 64

static bool decode(GBytes *file, AVFrame *frame) {
    const AVCodec *codec = avcodec_find_decoder(AV_CODEC_ID_MJPEG);
    AVCodecContext *decoder = avcodec_alloc_context3(codec);
    AVPacket *packet = av_packet_alloc();
    size_t size = g_bytes_get_size(file);
    bool done = codec && decoder && packet && av_new_packet(packet, (int)size) == 0;
    if (done) {
        memcpy(packet->data, g_bytes_get_data(file, NULL), size);
        decoder->max_pixels = (int64_t)SOURCE_MAX_PIXELS;
        decoder->err_recognition = AV_EF_EXPLODE;
        done = avcodec_open2(decoder, codec, NULL) == 0 &&
               avcodec_send_packet(decoder, packet) == 0 &&
               avcodec_receive_frame(decoder, frame) == 0;
    }
    av_packet_free(&packet);
    avcodec_free_context(&decoder);
    return done;
}

static GBytes *convert(const AVFrame *frame) {
    int width = frame->width, height = frame->height;
    struct SwsContext *scaler =
        sws_getContext(width, height, frame->format, width, height, AV_PIX_FMT_RGB48,
                       SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, NULL, NULL, NULL);
    size_t size = (size_t)width * (size_t)height * PIXEL_SIZE;
    uint8_t *pixels = scaler ? g_try_malloc0(size + SLACK) : NULL;
    if (pixels) {
        const int *matrix = sws_getCoefficients(SWS_CS_ITU601);
        sws_setColorspaceDetails(scaler, matrix, 1, matrix, 1, 0, 1 << 16, 1 << 16);
        sws_scale(scaler, (const uint8_t *const *)frame->data, frame->linesize, 0, height,
                  (uint8_t *[4]){pixels}, (int[4]){width * PIXEL_SIZE});
    }
    sws_freeContext(scaler);
    return pixels ? g_bytes_new_take(pixels, size) : NULL;
}

GBytes *deep_jpeg_decode(GBytes *file, int *width, int *height) {
    av_log_set_level(AV_LOG_QUIET);
    AVFrame *frame = av_frame_alloc();
    GBytes *pixels = frame && decode(file, frame) ? convert(frame) : NULL;
    if (pixels) {
        *width = frame->width;
        *height = frame->height;
    }
    av_frame_free(&frame);
    return pixels;
}
