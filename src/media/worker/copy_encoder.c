#include "media/worker/copy_encoder.h"

#include "base/problem.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
#include <math.h>

#define BUFFER_SIZE 65536
#define TICKS_PER_SECOND 90000
/* Under sync, a clip is joined at any point. */
#define KEY_FRAME_SECONDS 2

static struct copy_format format;
static AVFormatContext *file;
static AVCodecContext *encoder;
static struct SwsContext *converter;
static AVFrame *frame;
static AVPacket *packet;
static int64_t position;

#if LIBAVFORMAT_VERSION_MAJOR >= 61
static int write_bytes(void *data, const uint8_t *bytes, int size) {
#else
static int write_bytes(void *data, uint8_t *bytes, int size) {
#endif
    if (!format.write(position, bytes, (size_t)size))
        return AVERROR(ESPIPE);
    position += size;
    return size;
}

static int64_t seek(void *data, int64_t offset, int whence) {
    if (whence != SEEK_SET)
        return AVERROR(ENOSYS);
    position = offset;
    return position;
}

static bool check(int result, GError **error) {
    if (result < 0)
        return refuse(error, "it cannot be encoded (%s)", av_err2str(result));
    return true;
}

static int open_encoder(const AVCodec *codec) {
    encoder->width = format.width;
    encoder->height = format.height;
    encoder->pix_fmt = AV_PIX_FMT_YUV420P;
    encoder->color_range = AVCOL_RANGE_MPEG;
    encoder->colorspace = AVCOL_SPC_BT709;
    encoder->color_primaries = AVCOL_PRI_BT709;
    encoder->color_trc = AVCOL_TRC_BT709;
    encoder->time_base = (AVRational){1, TICKS_PER_SECOND};
    encoder->framerate = av_d2q(format.rate, 1001);
    encoder->gop_size = (int)ceil(KEY_FRAME_SECONDS * format.rate);
    encoder->rc_max_rate = format.max_bit_rate;
    encoder->rc_buffer_size = (int)format.max_bit_rate;
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    encoder->thread_count = 1;
    /* The player then holds the fewest frames. */
    encoder->max_b_frames = 0;
    encoder->refs = 1;
    AVDictionary *options = NULL;
    av_dict_set(&options, "preset", "veryfast", 0);
    av_dict_set(&options, "tune", "fastdecode", 0);
    av_dict_set(&options, "crf", "18", 0);
    int result = avcodec_open2(encoder, codec, &options);
    av_dict_free(&options);
    return result;
}

static int open_file(void) {
    int result = avformat_alloc_output_context2(&file, NULL, "mp4", NULL);
    if (result < 0)
        return result;
    uint8_t *buffer = av_malloc(BUFFER_SIZE);
    file->pb =
        buffer ? avio_alloc_context(buffer, BUFFER_SIZE, 1, NULL, NULL, write_bytes, seek) : NULL;
    AVStream *stream = avformat_new_stream(file, NULL);
    if (!file->pb || !stream)
        return AVERROR(ENOMEM);
    stream->time_base = encoder->time_base;
    result = avcodec_parameters_from_context(stream->codecpar, encoder);
    return result < 0 ? result : avformat_write_header(file, NULL);
}

static bool begin(const struct copy_format *given, GError **error) {
    const AVCodec *codec = avcodec_find_encoder_by_name("libx264");
    if (!codec)
        return refuse(error, "this FFmpeg was built without libx264");
    format = *given;
    encoder = avcodec_alloc_context3(codec);
    frame = av_frame_alloc();
    packet = av_packet_alloc();
    converter =
        sws_getContext(format.width, format.height, AV_PIX_FMT_BGRA, format.width, format.height,
                       AV_PIX_FMT_YUV420P, SWS_BILINEAR | SWS_ACCURATE_RND, NULL, NULL, NULL);
    if (!encoder || !frame || !packet || !converter)
        return refuse(error, "out of memory");
    sws_setColorspaceDetails(converter, sws_getCoefficients(SWS_CS_DEFAULT), 1,
                             sws_getCoefficients(SWS_CS_ITU709), 0, 0, 1 << 16, 1 << 16);
    frame->format = AV_PIX_FMT_YUV420P;
    frame->width = format.width;
    frame->height = format.height;
    return check(av_frame_get_buffer(frame, 0), error) && check(open_encoder(codec), error) &&
           check(open_file(), error);
}

/* With no `next`, the frames that the encoder has held back come out. */
static int encode(const AVFrame *next) {
    int result = avcodec_send_frame(encoder, next);
    while (result >= 0 && (result = avcodec_receive_packet(encoder, packet)) >= 0) {
        /* Only the last frame's counts. Each of the others lasts until the next. */
        int64_t left = av_rescale(format.length, TICKS_PER_SECOND, USEC_PER_SEC) - packet->pts;
        packet->duration = next ? 1 : CLAMP(left, 1, INT_MAX);
        av_packet_rescale_ts(packet, encoder->time_base, file->streams[0]->time_base);
        result = av_write_frame(file, packet);
        av_packet_unref(packet);
    }
    return result == AVERROR(EAGAIN) || result == AVERROR_EOF ? 0 : result;
}

static bool add(const struct image *image, usec start, GError **error) {
    frame->pts = av_rescale(start, TICKS_PER_SECOND, USEC_PER_SEC);
    return check(av_frame_make_writable(frame), error) &&
           check(sws_scale(converter, (const uint8_t *[4]){image->pixels},
                           (int[4]){(int)image->stride}, 0, format.height, frame->data,
                           frame->linesize),
                 error) &&
           check(encode(frame), error);
}

static bool end(GError **error) {
    return check(encode(NULL), error) && check(av_write_trailer(file), error);
}

const struct copy_encoder copy_encoder_h264 = {.begin = begin, .add = add, .end = end};
