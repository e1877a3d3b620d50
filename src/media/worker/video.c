/* One frame is decoded ahead, since only it tells when the current one ends. */
#include "media/worker/video.h"

#include "media/worker/video_scale.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/pixdesc.h>
#include <math.h>

#define MAX_PIXELS (8192 * 4352)
#define MAX_THREADS 4
/* Decoding up to a time this near is as quick as seeking to it. */
#define NEAR (2 * USEC_PER_SEC)
/* A decoder this far behind leaves out the frames that no other depends on. */
#define BEHIND (200 * USEC_PER_MSEC)
#define MAX_CATCH_UP (100 * USEC_PER_MSEC)
/* A file that ends this long before it said it would has lost its end. */
#define SHORTFALL (500 * USEC_PER_MSEC)

struct video {
    struct source source;
    AVFormatContext *file;
    AVStream *stream;
    AVCodecContext *decoder;
    AVPacket *packet;
    AVFrame *current, *next;
    bool has_next;
    usec next_start;
    usec origin;  /* the first frame's timestamp */
    usec read_to; /* the end of the latest packet of any stream */
    struct video_scaler scaler;
};

static usec to_usec(int64_t timestamp, const AVStream *stream) {
    return av_rescale_q(timestamp, stream->time_base, AV_TIME_BASE_Q);
}

static int64_t to_timestamp(const struct video *video, usec time) {
    return av_rescale_q(time + video->origin, AV_TIME_BASE_Q, video->stream->time_base);
}

static bool read_packet(struct video *video) {
    AVPacket *packet = video->packet;
    for (av_packet_unref(packet); av_read_frame(video->file, packet) == 0;
         av_packet_unref(packet)) {
        if (packet->pts != AV_NOPTS_VALUE)
            video->read_to =
                MAX(video->read_to, to_usec(packet->pts + packet->duration,
                                            video->file->streams[packet->stream_index]));
        if (packet->stream_index == video->stream->index && !(packet->flags & AV_PKT_FLAG_CORRUPT))
            return true;
    }
    return false;
}

/* A packet that does not decode is passed over, as every player does. */
static void decode_next(struct video *video) {
    int result = 0;
    for (bool drained = false; (result = avcodec_receive_frame(video->decoder, video->next)) < 0;) {
        if (result == AVERROR_EOF || drained)
            break;
        drained = !read_packet(video);
        avcodec_send_packet(video->decoder, drained ? NULL : video->packet);
    }
    video->has_next = result == 0;
    int64_t timestamp = video->next->best_effort_timestamp;
    if (video->has_next)
        video->next_start = timestamp == AV_NOPTS_VALUE
                                ? video->next_start + (USEC_PER_SEC / 30)
                                : to_usec(timestamp, video->stream) - video->origin;
}

static bool is_whole(const struct video *video) {
    return video->read_to - video->origin + SHORTFALL >= video->source.length;
}

static bool advance(struct video *video, GError **error) {
    struct source *source = &video->source;
    if (!video->has_next)
        return refuse(error, "the clip breaks off after %.1f of its %.1f s",
                      usec_to_seconds(source->end), usec_to_seconds(source->length));
    av_frame_unref(video->current);
    av_frame_move_ref(video->current, video->next);
    source->start = MAX(0, video->next_start);
    decode_next(video);
    usec end = video->has_next ? video->next_start : is_whole(video) ? source->length : 0;
    source->end = MAX(end, source->start + 1);
    return true;
}

static void seek(struct video *video, usec time) {
    av_seek_frame(video->file, video->stream->index, to_timestamp(video, time),
                  AVSEEK_FLAG_BACKWARD);
    avcodec_flush_buffers(video->decoder);
    decode_next(video);
}

static bool has_key_frame_before(const struct video *video, usec time) {
    const AVIndexEntry *key = avformat_index_get_entry_from_timestamp(
        video->stream, to_timestamp(video, time), AVSEEK_FLAG_BACKWARD);
    return key && key->timestamp > to_timestamp(video, video->source.end);
}

static bool go_to(struct source *source, usec time, bool hurry, GError **error) {
    struct video *video = (struct video *)source;
    if (time < source->start ||
        (time > source->end + NEAR && (!hurry || has_key_frame_before(video, time)))) {
        /* An index by decoding time may land on a key frame that is shown too late. */
        usec from = time;
        for (seek(video, from); from > 0 && (!video->has_next || video->next_start > time);
             seek(video, from))
            from = MAX(0, from - MAX(NEAR, time - from));
        if (!advance(video, error))
            return false;
    }
    usec give_up_at = clock_monotonic() + MAX_CATCH_UP;
    while (source->end <= time && !(hurry && clock_monotonic() > give_up_at)) {
        video->decoder->skip_frame =
            hurry && time - source->end > BEHIND ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
        if (!advance(video, error))
            return false;
    }
    return true;
}

static bool draw(struct source *source, struct scaling scaling, struct image *out, GError **error) {
    struct video *video = (struct video *)source;
    return video_scale(&video->scaler, video->current, scaling, out, error);
}

static void finish(struct source *source) {
    struct video *video = (struct video *)source;
    video_scaler_finish(&video->scaler);
    av_frame_free(&video->current);
    av_frame_free(&video->next);
    av_packet_free(&video->packet);
    avcodec_free_context(&video->decoder);
    avformat_close_input(&video->file);
}

/* No network protocol opens, and no format that names other files. */
static bool open_file(struct video *video, int fd, GError **error) {
    /* By now its name may be another file's, which this process may not read. */
    g_autofree char *address = g_strdup_printf("file:/proc/self/fd/%d", fd);
    AVDictionary *options = NULL;
    av_dict_set(&options, "protocol_whitelist", "file", 0);
    av_dict_set(&options, "format_whitelist", "mov,matroska", 0);
    int result = avformat_open_input(&video->file, address, NULL, &options);
    av_dict_free(&options);
    if (result < 0)
        return refuse(error, "a damaged or incomplete video (%s)", av_err2str(result));
    for (unsigned i = 0; !video->stream && i < video->file->nb_streams; i++) {
        AVStream *stream = video->file->streams[i];
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC))
            video->stream = stream;
    }
    if (!video->stream)
        return refuse(error, "the file has no video track");
    return true;
}

static bool open_decoder(struct video *video, GError **error) {
    enum AVCodecID id = video->stream->codecpar->codec_id;
    bool allowed = id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC || id == AV_CODEC_ID_VP9 ||
                   id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_AV1;
    const AVCodec *codec = allowed ? avcodec_find_decoder(id) : NULL;
    if (!codec)
        return refuse(error, "%s video is not played; convert it to H.264, HEVC or VP9",
                      avcodec_get_name(id));
    video->decoder = avcodec_alloc_context3(codec);
    video->packet = av_packet_alloc();
    video->current = av_frame_alloc();
    video->next = av_frame_alloc();
    if (!video->decoder || !video->packet || !video->current || !video->next)
        return refuse(error, "out of memory");
    int result = avcodec_parameters_to_context(video->decoder, video->stream->codecpar);
    video->decoder->pkt_timebase = video->stream->time_base;
    video->decoder->max_pixels = MAX_PIXELS;
    video->decoder->thread_count = MIN(MAX_THREADS, (int)g_get_num_processors());
    result = result < 0 ? result : avcodec_open2(video->decoder, codec, NULL);
    if (result < 0)
        return refuse(error, "cannot decode the video (%s)", av_err2str(result));
    return true;
}

static int rotation_of(AVStream *stream) {
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)
    const AVPacketSideData *side =
        av_packet_side_data_get(stream->codecpar->coded_side_data,
                                stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    const void *matrix = side ? side->data : NULL;
#else
    const void *matrix = av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
    double anticlockwise = matrix ? av_display_rotation_get(matrix) : 0;
    return isfinite(anticlockwise) ? (int)((4 - lround(anticlockwise / 90)) % 4) * 90 : 0;
}

static usec length_of(struct video *video) {
    if (video->stream->duration > 0)
        return to_usec(video->stream->duration, video->stream);
    if (video->file->duration > 0)
        return video->file->duration - video->origin;
    /* A recording that was streamed to disk does not say. */
    while (read_packet(video))
        continue;
    seek(video, 0);
    return video->read_to - video->origin;
}

static struct video_facts facts_of(struct video *video) {
    const AVFrame *frame = video->current;
    AVRational rate = av_guess_frame_rate(video->file, video->stream, NULL);
    struct video_facts facts = {
        .width = frame->width,
        .height = frame->height,
        .rate = rate.den > 0 ? av_q2d(rate) : 0,
        .depth = av_pix_fmt_desc_get(frame->format)->comp[0].depth,
        .bit_rate = av_rescale(avio_size(video->file->pb), 8 * USEC_PER_SEC, video->source.length),
        .is_hdr =
            frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67,
    };
    facts.is_converted = facts.is_hdr;
    g_strlcpy(facts.codec, avcodec_get_name(video->decoder->codec_id), sizeof facts.codec);
    return facts;
}

static bool measure(struct video *video, GError **error) {
    struct source *source = &video->source;
    decode_next(video);
    if (!video->has_next)
        return refuse(error,
                      "no frame of the video can be decoded; it is damaged, or larger than 8K");
    video->origin = video->next_start;
    video->next_start = 0;
    source->length = length_of(video);
    source->length = MAX(source->length, 10 * USEC_PER_MSEC);
    if (!advance(video, error))
        return false;
    AVRational aspect = av_guess_sample_aspect_ratio(video->file, video->stream, video->current);
    double width = video->current->width * (aspect.num > 0 ? av_q2d(aspect) : 1);
    source->video = facts_of(video);
    source->rotation = rotation_of(video->stream);
    source->width = source->rotation % 180 ? video->current->height : width;
    source->height = source->rotation % 180 ? width : video->current->height;
    return true;
}

struct source *video_open(int fd, const struct source_request *request, GError **error) {
    static const struct source_kind kind = {.draw = draw, .go_to = go_to, .finish = finish};
    struct video *video = g_new0(struct video, 1);
    g_autoptr(Source) source = &video->source;
    *source = (struct source){.kind = &kind, .opaque = true, .motion = MOTION_VIDEO};
    av_log_set_level(AV_LOG_QUIET);
    bool opened =
        open_file(video, fd, error) && open_decoder(video, error) && measure(video, error);
    return opened ? g_steal_pointer(&source) : NULL;
}
