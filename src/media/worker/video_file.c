#include "media/worker/video_file.h"

#include "base/problem.h"
#include "media/worker/video_codecs.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/avstring.h>
#include <unistd.h>

/* A file up to this size is read through to find its length, unless its header can be trusted. */
#define MAX_SCAN_BYTES (32 << 20)
/* Of a larger one, only this much is. */
#define TAIL (3 * USEC_PER_SEC)
/* A step in a stream's clock that is longer than this, or backward, is a joint. */
#define MAX_GAP (10 * USEC_PER_SEC)
/* A file that ends this long before it said it would has lost its end. */
#define SHORTFALL (500 * USEC_PER_MSEC)

enum layout {
    LAYOUT_EXACT,      /* its header and index are all that is needed */
    LAYOUT_INDEXED,    /* it can seek, but its length is a guess */
    LAYOUT_STREAM,     /* as broadcast: it may start anywhere, and its clock may jump */
    LAYOUT_SEQUENTIAL, /* it is read only from its start */
};

/* None of these names other files, as playlists do. */
static const struct container {
    const char *name;
    enum layout layout;
} containers[] = {
    {"mov", LAYOUT_EXACT},       {"matroska", LAYOUT_EXACT},       {"avi", LAYOUT_INDEXED},
    {"asf", LAYOUT_INDEXED},     {"flv", LAYOUT_INDEXED},          {"ogg", LAYOUT_INDEXED},
    {"dv", LAYOUT_INDEXED},      {"mxf", LAYOUT_INDEXED},          {"mpegts", LAYOUT_STREAM},
    {"mpeg", LAYOUT_STREAM},     {"apng", LAYOUT_SEQUENTIAL},      {"h264", LAYOUT_SEQUENTIAL},
    {"hevc", LAYOUT_SEQUENTIAL}, {"mpegvideo", LAYOUT_SEQUENTIAL}, {"yuv4mpegpipe", LAYOUT_INDEXED},
};

static bool is_named(const struct video_file *file, const char *name) {
    return g_str_equal(file->container->name, name);
}

static bool is_avif(const struct video_file *file) {
    const AVDictionaryEntry *brand = av_dict_get(file->format->metadata, "major_brand", NULL, 0);
    return brand && g_str_has_prefix(brand->value, "avi");
}

bool video_file_is_animation(const struct video_file *file) {
    return is_named(file, "apng") || is_avif(file);
}

bool video_file_may_be_transparent(const struct video_file *file) {
    return !is_named(file, "avi") && !is_named(file, "asf");
}

bool video_file_has_timestamps(const struct video_file *file) {
    return !is_named(file, "mpegvideo") && !is_named(file, "h264") && !is_named(file, "hevc");
}

/* In a stream it is what probing saw of the first frames, and a DVD's film is marked as its video.
 */
enum AVFieldOrder video_file_field_order(const struct video_file *file) {
    const AVCodecParameters *track = file->stream->codecpar;
    enum layout layout = file->container->layout;
    return layout == LAYOUT_STREAM || layout == LAYOUT_SEQUENTIAL ||
                   track->codec_id == AV_CODEC_ID_MPEG2VIDEO
               ? AV_FIELD_UNKNOWN
               : track->field_order;
}

/* One that was written to a pipe has all ones for its size. */
bool video_file_is_cut_avi(const struct video_file *file) {
    uint32_t size = 0;
    return is_named(file, "avi") && pread(file->fd, &size, sizeof size, 4) == sizeof size &&
           size != UINT32_MAX && GUINT32_FROM_LE(size) > avio_size(file->format->pb);
}

static bool is_video(const AVStream *stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC);
}

/* A track of one frame, such as an AVIF's cover, counts only if there is no other. */
static int rank_of(const AVStream *stream) {
    return stream->nb_frames == 1 ? 0 : stream->disposition & AV_DISPOSITION_DEFAULT ? 2 : 1;
}

/* An AVIF's alpha is the moving track after its picture's. */
static AVStream *find_stream(const struct video_file *file, enum video_track_kind kind) {
    AVStream *best = NULL;
    for (unsigned i = 0; i < file->format->nb_streams; i++) {
        AVStream *stream = file->format->streams[i];
        if (!is_video(stream))
            continue;
        if (is_avif(file) && best && rank_of(best) > 0 && rank_of(stream) > 0)
            return kind == TRACK_ALPHA ? stream : best;
        if (!best || rank_of(stream) > rank_of(best))
            best = stream;
    }
    return kind == TRACK_PICTURE ? best : NULL;
}

bool video_file_has_alpha_track(const struct video_file *file) {
    return is_avif(file) && find_stream(file, TRACK_ALPHA);
}

static int open_format(struct video_file *file) {
    /* By now its name may be another file's, which this process may not read. */
    g_autofree char *address = g_strdup_printf("file:/proc/self/fd/%d", file->fd);
    g_autoptr(GString) names = g_string_new(containers[0].name);
    for (size_t i = 1; i < G_N_ELEMENTS(containers); i++)
        g_string_append_printf(names, ",%s", containers[i].name);
    AVDictionary *options = NULL;
    av_dict_set(&options, "protocol_whitelist", "file", 0);
    av_dict_set(&options, "format_whitelist", names->str, 0);
    av_dict_set(&options, "codec_whitelist", video_codec_names, 0);
    /* What browsers make of a PNG's delay that is too short to be meant. */
    av_dict_set(&options, "max_fps", "90", 0);
    av_dict_set(&options, "default_fps", "10", 0);
    int result = avformat_open_input(&file->format, address, NULL, &options);
    av_dict_free(&options);
    for (size_t i = 0; result >= 0 && i < G_N_ELEMENTS(containers); i++) {
        if (av_match_name(containers[i].name, file->format->iformat->name))
            file->container = &containers[i];
    }
    return result;
}

static void forget_position(struct video_file *file) {
    file->awaits_key = file->container->layout == LAYOUT_STREAM;
    file->starts_awaited = 0;
    file->expected = AV_NOPTS_VALUE;
    file->shift = 0;
}

bool video_file_open(struct video_file *file, int fd, enum video_track_kind kind, GError **error) {
    *file = (struct video_file){.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0), .kind = kind};
    if (file->fd < 0)
        return refuse_as(error, ERROR_PASSING, "%s", g_strerror(errno));
    file->packet = av_packet_alloc();
    int result = file->packet ? open_format(file) : AVERROR(ENOMEM);
    if (result < 0)
        return refuse(error, "a damaged or incomplete video (%s); copy or export it again",
                      av_err2str(result));
    /* Probing decodes, and keeps what it has read, so it is only for files that need it. */
    if (file->container->layout != LAYOUT_EXACT && !is_named(file, "apng"))
        avformat_find_stream_info(file->format, NULL);
    file->stream = find_stream(file, kind);
    if (!file->stream &&
        av_find_best_stream(file->format, AVMEDIA_TYPE_AUDIO, -1, -1, NULL, 0) >= 0)
        return refuse(error, "sound with no video track; Swelter plays no sound");
    if (!file->stream)
        return refuse(error, "the file has no video track; export it again as MP4 with H.264");
    file->can_seek = file->container->layout != LAYOUT_SEQUENTIAL;
    forget_position(file);
    return true;
}

void video_file_finish(struct video_file *file) {
    av_packet_free(&file->packet);
    avformat_close_input(&file->format);
    if (file->fd > 0)
        close(file->fd);
    *file = (struct video_file){0};
}

double video_file_rate(const struct video_file *file) {
    AVRational rate = file->stream->avg_frame_rate;
    if (rate.num <= 0 || rate.den <= 0)
        rate = file->stream->r_frame_rate;
    /* Some containers give the rate of their clock. */
    return rate.num > 0 && rate.den > 0 && av_q2d(rate) < 1000 ? av_q2d(rate) : 0;
}

const void *video_file_side_data(const struct video_file *file, enum AVPacketSideDataType type,
                                 size_t *size) {
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)
    const AVCodecParameters *codec = file->stream->codecpar;
    const AVPacketSideData *side =
        av_packet_side_data_get(codec->coded_side_data, codec->nb_coded_side_data, type);
    if (size)
        *size = side ? side->size : 0;
    return side ? side->data : NULL;
#else
    return av_stream_get_side_data(file->stream, type, size);
#endif
}

/* Limited, so that sums of a damaged file's times cannot overflow. */
static usec to_usec(int64_t timestamp, const AVStream *stream) {
    usec time = av_rescale_q(timestamp, stream->time_base, AV_TIME_BASE_Q);
    return CLAMP(time, -USEC_NEVER / 16, USEC_NEVER / 16);
}

usec video_file_time(const struct video_file *file, int64_t timestamp) {
    return to_usec(timestamp, file->stream);
}

static int64_t to_timestamp(const struct video_file *file, usec time) {
    return av_rescale_q(time, AV_TIME_BASE_Q, file->stream->time_base);
}

static void close_gap(struct video_file *file, AVPacket *packet) {
    if (packet->dts != AV_NOPTS_VALUE && file->expected != AV_NOPTS_VALUE) {
        int64_t step = packet->dts + file->shift - file->expected;
        if (step < -2 * packet->duration - 1 || step > to_timestamp(file, MAX_GAP)) {
            file->shift -= step;
            file->can_seek = false;
        }
    }
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts += file->shift;
    if (packet->dts != AV_NOPTS_VALUE) {
        packet->dts += file->shift;
        file->expected = packet->dts + packet->duration;
    }
}

static bool is_usable(struct video_file *file, const AVPacket *packet) {
    if (file->starts_awaited > 0 && packet->pos >= 0)
        file->starts_awaited--;
    /* A stream's packet is marked as corrupt for a mere skip in its counter, as at a joint. */
    if (packet->flags & AV_PKT_FLAG_CORRUPT && file->container->layout != LAYOUT_STREAM)
        return false;
    return packet->size > 0 && file->starts_awaited == 0 &&
           (!file->awaits_key || packet->flags & AV_PKT_FLAG_KEY);
}

bool video_file_read(struct video_file *file) {
    AVPacket *packet = file->packet;
    for (av_packet_unref(packet); av_read_frame(file->format, packet) == 0;
         av_packet_unref(packet)) {
        const AVStream *stream = file->format->streams[packet->stream_index];
        if (packet->pts != AV_NOPTS_VALUE)
            file->read_to = MAX(file->read_to,
                                to_usec(packet->pts, stream) + to_usec(packet->duration, stream));
        if (stream != file->stream || !is_usable(file, packet))
            continue;
        file->awaits_key = false;
        file->is_encrypted |=
            av_packet_get_side_data(packet, AV_PKT_DATA_ENCRYPTION_INFO, NULL) != NULL;
        if (file->container->layout == LAYOUT_STREAM)
            close_gap(file, packet);
        if (packet->pts != AV_NOPTS_VALUE)
            file->latest = MAX(file->latest, to_usec(packet->pts, stream));
        return true;
    }
    return false;
}

void video_file_seek(struct video_file *file, usec time) {
    av_seek_frame(file->format, file->stream->index, to_timestamp(file, time),
                  AVSEEK_FLAG_BACKWARD);
    forget_position(file);
    /* A program stream lands within a frame, whose rest is given the time of the next one. */
    file->starts_awaited = is_named(file, "mpeg") ? 2 : 0;
}

/* If this fails the file stays at its end, and the clip is seen to break off. */
static void reopen(struct video_file *file) {
    struct video_file fresh;
    if (!video_file_open(&fresh, file->fd, file->kind, NULL)) {
        video_file_finish(&fresh);
        return;
    }
    video_file_finish(file);
    *file = fresh;
}

/* Seeking by time often misses the first frame of all but the exact containers. */
void video_file_rewind(struct video_file *file, usec start) {
    enum layout layout = file->container->layout;
    if (layout == LAYOUT_EXACT)
        video_file_seek(file, start);
    else if (layout != LAYOUT_STREAM || av_seek_frame(file->format, -1, 0, AVSEEK_FLAG_BYTE) < 0)
        reopen(file);
    forget_position(file);
}

bool video_file_has_key_between(const struct video_file *file, usec from, usec to) {
    /* A stream has no index, but has a key frame every few seconds. */
    if (file->container->layout == LAYOUT_STREAM)
        return to - from > MAX_GAP;
    const AVIndexEntry *key = avformat_index_get_entry_from_timestamp(
        file->stream, to_timestamp(file, to), AVSEEK_FLAG_BACKWARD);
    return key && key->timestamp > to_timestamp(file, from);
}

/* 0 if the file does not say, as a recording that was streamed to disk does not. */
static usec stated_length(const struct video_file *file, usec start) {
    const AVStream *stream = file->stream;
    bool is_exact = file->container->layout == LAYOUT_EXACT;
    if (!is_exact && file->format->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE &&
        !is_named(file, "dv"))
        return 0;
    if (stream->duration <= 0)
        return MAX(0, CLAMP(file->format->duration, 0, USEC_NEVER / 16) - start);
    usec length = to_usec(stream->duration, stream);
    /* A stream that was cut starts with frames that cannot be decoded. */
    if (file->container->layout == LAYOUT_STREAM && stream->start_time != AV_NOPTS_VALUE)
        length -= start - to_usec(stream->start_time, stream);
    return MAX(0, length);
}

/* The earliest and latest of one kind of timestamp. */
struct time_span {
    usec first, last;
    usec last_duration;
    int64_t count;
};

static void extend(struct time_span *span, const struct video_file *file, int64_t timestamp) {
    if (timestamp == AV_NOPTS_VALUE)
        return;
    usec time = video_file_time(file, timestamp);
    span->first = span->count > 0 ? MIN(span->first, time) : time;
    if (span->count++ == 0 || time >= span->last) {
        span->last = time;
        span->last_duration = video_file_time(file, file->packet->duration);
    }
}

static usec end_of(const struct time_span *span, usec period) {
    if (span->last_duration > 0)
        return span->last + span->last_duration;
    return span->last + (span->count > 1 ? (span->last - span->first) / (span->count - 1) : period);
}

struct scan {
    struct time_span shown, decoded;
    int64_t count;
};

static struct scan scan_to_end(struct video_file *file) {
    struct scan scan = {0};
    for (; video_file_read(file); scan.count++) {
        extend(&scan.shown, file, file->packet->pts);
        extend(&scan.decoded, file, file->packet->dts);
    }
    return scan;
}

static usec length_from_all(struct video_file *file, usec start, usec period) {
    struct scan scan = scan_to_end(file);
    if (!video_file_has_timestamps(file) || (scan.shown.count == 0 && scan.decoded.count == 0))
        return scan.count * period;
    /* AVI has only the times of decoding, which run ahead of the frames' by a fixed step. */
    if (scan.shown.count < scan.decoded.count)
        return end_of(&scan.decoded, period) - scan.decoded.first;
    return end_of(&scan.shown, period) - start;
}

/* What is stated may be the sound's length, or miss the last frames. */
static usec length_from_tail(struct video_file *file, usec start, usec period, usec stated) {
    video_file_seek(file, start + MAX(0, stated - TAIL));
    struct scan scan = scan_to_end(file);
    if (scan.shown.count == 0 || scan.decoded.count == 0)
        return stated;
    return MAX(end_of(&scan.shown, period), end_of(&scan.decoded, period)) - start;
}

struct video_length video_file_measure(struct video_file *file, usec start, usec period) {
    usec length = video_file_has_timestamps(file) ? stated_length(file, start) : 0;
    if (length > 0 && file->container->layout == LAYOUT_EXACT)
        return (struct video_length){.time = length, .is_promised = true};
    bool reads_all = length == 0 || avio_size(file->format->pb) <= MAX_SCAN_BYTES;
    /* These state their number of frames, and have many bytes in a second. */
    if (!reads_all && (is_named(file, "avi") || is_named(file, "dv") || is_named(file, "mxf")))
        return (struct video_length){.time = length};
    struct video_file copy;
    if (video_file_open(&copy, file->fd, file->kind, NULL)) {
        length = reads_all ? length_from_all(&copy, start, period)
                           : length_from_tail(&copy, start, period, length);
        file->can_seek = copy.can_seek;
    }
    video_file_finish(&copy);
    return (struct video_length){.time = length};
}

bool video_file_has_reached(const struct video_file *file, usec end) {
    return file->read_to + SHORTFALL >= end;
}

bool video_file_lasts_until(const struct video_file *file, usec end) {
    struct video_file copy;
    bool is_open = video_file_open(&copy, file->fd, file->kind, NULL);
    if (is_open)
        video_file_seek(&copy, end - SHORTFALL);
    while (is_open && video_file_read(&copy))
        continue;
    bool lasts = !is_open || video_file_has_reached(&copy, end);
    video_file_finish(&copy);
    return lasts;
}
