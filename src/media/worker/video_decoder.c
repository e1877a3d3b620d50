#include "media/worker/video_decoder.h"

#include "base/problem.h"
#include "media/worker/video_codecs.h"

#include <libavutil/cpu.h>
#include <libavutil/hwcontext.h>

#define MAX_PIXELS (8192 * 4352)
#define MAX_THREADS 4
/* What one slow core is trusted with in a second: half of 1080p30 in H.264. */
#define THREAD_PIXEL_RATE 33e6
#define THREAD_BIT_RATE 8e6
/* Hardware that has been asked this often for one frame will not give it. */
#define MAX_ATTEMPTS 600

const char *video_decoding_name(enum decoding way) {
    static const char *const names[] = {[DECODING_SOFTWARE] = "software",
                                        [DECODING_VAAPI] = "VA-API",
                                        [DECODING_V4L2_STATELESS] = "stateless V4L2",
                                        [DECODING_V4L2] = "V4L2"};
    return names[way];
}

/* A core that is new enough for AVX2 is trusted with twice as much. */
static double core_speed(void) {
#ifdef __x86_64__
    return av_get_cpu_flags() & AV_CPU_FLAG_AVX2 ? 2 : 1;
#else
    return 1;
#endif
}

static double bit_rate_of(const struct video_file *file) {
    if (file->stream->codecpar->bit_rate > 0 || file->format->duration <= 0)
        return (double)file->stream->codecpar->bit_rate;
    return 8 * (double)avio_size(file->format->pb) / usec_to_seconds(file->format->duration);
}

/* Each thread keeps frames and tables of its own, so a clip gets no more than it needs. */
static int count_threads(const struct video_file *file) {
    const AVCodecParameters *track = file->stream->codecpar;
    if (track->codec_id == AV_CODEC_ID_APNG)
        return 1;
    double rate = video_file_rate(file);
    double pixel_rate = (double)track->width * track->height * (rate > 0 ? rate : 30) *
                        (track->codec_id == AV_CODEC_ID_H264 ? 1 : 2);
    double cores =
        MAX(pixel_rate / THREAD_PIXEL_RATE, bit_rate_of(file) / THREAD_BIT_RATE) / core_speed();
    return MIN(1 + (int)CLAMP(cores, 0, MAX_THREADS - 1), (int)g_get_num_processors());
}

/* FFmpeg's own choice would go over to software without a word, and with one thread. */
static enum AVPixelFormat choose_format(AVCodecContext *context,
                                        const enum AVPixelFormat *formats) {
    struct video_decoder *decoder = context->opaque;
    for (; *formats != AV_PIX_FMT_NONE; formats++) {
        if (*formats == decoder->device_format)
            return *formats;
    }
    video_decoder_fail(decoder, "the device does not take this profile or size");
    return AV_PIX_FMT_NONE;
}

static enum AVHWDeviceType device_type_of(enum decoding way) {
    return way == DECODING_VAAPI ? AV_HWDEVICE_TYPE_VAAPI : AV_HWDEVICE_TYPE_DRM;
}

/* It need not be the usual decoder: for AV1 it is FFmpeg's own, which works only with a device. */
static const AVCodec *find_for_device(enum AVCodecID id, enum AVHWDeviceType type,
                                      enum AVPixelFormat *format) {
    const AVCodec *codec = NULL;
    for (void *place = NULL; (codec = av_codec_iterate(&place));) {
        if (codec->id != id || !av_codec_is_decoder(codec) || codec->wrapper_name)
            continue;
        const AVCodecHWConfig *config = NULL;
        for (int i = 0; (config = avcodec_get_hw_config(codec, i)); i++) {
            if (config->device_type == type &&
                config->methods & AV_CODEC_HW_CONFIG_METHOD_HW_DEVICE_CTX) {
                *format = config->pix_fmt;
                return codec;
            }
        }
    }
    return NULL;
}

static const AVCodec *find_codec(struct video_decoder *decoder, const AVStream *stream,
                                 GError **error) {
    if (decoder->way == DECODING_SOFTWARE)
        return video_codec_find(stream, error);
    enum AVCodecID id = stream->codecpar->codec_id;
    g_autofree char *name = g_strconcat(
        id == AV_CODEC_ID_MPEG2VIDEO ? "mpeg2" : avcodec_get_name(id), "_v4l2m2m", NULL);
    const AVCodec *codec =
        decoder->way == DECODING_V4L2
            ? avcodec_find_decoder_by_name(name)
            : find_for_device(id, device_type_of(decoder->way), &decoder->device_format);
    if (!codec)
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "not in this FFmpeg for %s",
                    avcodec_get_name(id));
    return codec;
}

static bool open_device(AVCodecContext *context, enum decoding way, GError **error) {
    AVDictionary *options = NULL;
    /* It would otherwise also look for an X server. */
    av_dict_set(&options, "connection_type", "drm", 0);
    int result =
        av_hwdevice_ctx_create(&context->hw_device_ctx, device_type_of(way), NULL, options, 0);
    av_dict_free(&options);
    if (result < 0)
        return refuse(error, "no device with a driver can be opened");
    context->get_format = choose_format;
    return true;
}

static bool open_context(struct video_decoder *decoder, const struct video_file *file,
                         GError **error) {
    const AVCodecParameters *track = file->stream->codecpar;
    const AVCodec *codec = find_codec(decoder, file->stream, error);
    if (!codec)
        return false;
    if ((int64_t)track->width * track->height > MAX_PIXELS)
        return refuse(error, "a video of %dx%d is larger than 8K; export it at the screen's size",
                      track->width, track->height);
    AVCodecContext *context = decoder->context = avcodec_alloc_context3(codec);
    if (!context || avcodec_parameters_to_context(context, track) < 0)
        return refuse(error, "out of memory");
    context->pkt_timebase = file->stream->time_base;
    context->max_pixels = MAX_PIXELS;
    context->thread_count = decoder->way == DECODING_SOFTWARE ? count_threads(file) : 1;
    if (decoder->device_format != AV_PIX_FMT_NONE && !open_device(context, decoder->way, error))
        return false;
    int result = avcodec_open2(context, codec, NULL);
    if (result < 0 && decoder->way != DECODING_SOFTWARE)
        return refuse(error, "no device takes %s", avcodec_get_name(codec->id));
    if (result < 0)
        return refuse(error, "cannot decode the %s video (%s); export it as MP4 with H.264",
                      avcodec_get_name(codec->id), av_err2str(result));
    return true;
}

bool video_decoder_open(struct video_decoder *decoder, const struct video_file *file,
                        enum decoding way, GError **error) {
    struct video_decoder fresh = {.way = way, .device_format = AV_PIX_FMT_NONE};
    if (!open_context(&fresh, file, error)) {
        video_decoder_finish(&fresh);
        return false;
    }
    video_decoder_finish(decoder);
    *decoder = fresh;
    decoder->context->opaque = decoder;
    return true;
}

void video_decoder_finish(struct video_decoder *decoder) {
    avcodec_free_context(&decoder->context);
}

void video_decoder_fail(struct video_decoder *decoder, const char *reason) {
    if (decoder->way != DECODING_SOFTWARE && !decoder->failure[0])
        g_strlcpy(decoder->failure, reason, sizeof decoder->failure);
}

/* A packet that does not decode is passed over, as every player does. */
static void note_result(struct video_decoder *decoder, int result) {
    if (result < 0 && result != AVERROR(EAGAIN) && result != AVERROR_INVALIDDATA)
        video_decoder_fail(decoder, av_err2str(result));
}

static void feed(struct video_decoder *decoder, struct video_file *file) {
    if (decoder->is_draining)
        return;
    decoder->has_packet = decoder->has_packet || video_file_read(file);
    /* V4L2 would give them all the time 0. */
    if (decoder->way == DECODING_V4L2 && decoder->has_packet && video_file_has_timestamps(file) &&
        file->packet->pts == AV_NOPTS_VALUE)
        video_decoder_fail(decoder, "the file does not say when each frame is shown");
    int result = avcodec_send_packet(decoder->context, decoder->has_packet ? file->packet : NULL);
    /* V4L2 may have no frame yet, and no room for a packet either. */
    if (result == AVERROR(EAGAIN))
        return;
    decoder->is_draining = !decoder->has_packet;
    decoder->has_packet = false;
    note_result(decoder, result);
}

static int copy_pixels(AVFrame *copy, const AVFrame *frame) {
    if (frame->hw_frames_ctx)
        return av_hwframe_transfer_data(copy, frame, 0);
    /* V4L2 says only in this way that it has failed. */
    if (frame->decode_error_flags)
        return AVERROR_INVALIDDATA;
    copy->format = frame->format;
    copy->width = frame->width;
    copy->height = frame->height;
    int result = av_frame_get_buffer(copy, 0);
    return result < 0 ? result : av_frame_copy(copy, frame);
}

/* V4L2's frames could be read in place, but to change size it waits until it has them all back. */
static bool copy_from_device(struct video_decoder *decoder, AVFrame *frame) {
    AVFrame *copy = av_frame_alloc();
    int result = copy ? copy_pixels(copy, frame) : AVERROR(ENOMEM);
    result = result < 0 ? result : av_frame_copy_props(copy, frame);
    av_frame_unref(frame);
    if (result < 0)
        video_decoder_fail(decoder, "its frames cannot be read");
    else
        av_frame_move_ref(frame, copy);
    av_frame_free(&copy);
    return result >= 0;
}

bool video_decoder_read(struct video_decoder *decoder, struct video_file *file, AVFrame *frame) {
    for (int attempts = 0; !decoder->failure[0];) {
        int result = avcodec_receive_frame(decoder->context, frame);
        if (result == 0)
            return decoder->way == DECODING_SOFTWARE || copy_from_device(decoder, frame);
        if (result == AVERROR_EOF)
            return false;
        note_result(decoder, result);
        feed(decoder, file);
        /* Software may go through any amount of damage, as long as it gets on. */
        bool counts =
            decoder->way != DECODING_SOFTWARE || decoder->is_draining || decoder->has_packet;
        if (counts && ++attempts > MAX_ATTEMPTS) {
            video_decoder_fail(decoder, "it gives no frames");
            return false;
        }
    }
    return false;
}

void video_decoder_reset(struct video_decoder *decoder, const struct video_file *file) {
    decoder->has_packet = decoder->is_draining = false;
    avcodec_flush_buffers(decoder->context);
    /* These two have no way to forget: V4L2 stays drained, and PNG keeps its last frame. */
    bool needs_reopening =
        decoder->way == DECODING_V4L2 || decoder->context->codec_id == AV_CODEC_ID_APNG;
    g_autoptr(GError) error = NULL;
    if (needs_reopening && !decoder->failure[0] &&
        !video_decoder_open(decoder, file, decoder->way, &error))
        video_decoder_fail(decoder, error->message);
}
