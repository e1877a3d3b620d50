/* One frame is decoded ahead, since only it tells when the current one ends. */
#include "media/worker/video_track.h"

#include "base/problem.h"

#include <libavutil/dovi_meta.h>
#include <libavutil/pixdesc.h>

/* Decoding up to a time this near is as quick as seeking to it. */
#define NEAR (2 * USEC_PER_SEC)
/* A decoder this far behind leaves out the frames that no other depends on. */
#define BEHIND (200 * USEC_PER_MSEC)
#define MAX_CATCH_UP (100 * USEC_PER_MSEC)

static void read_next(struct video_track *track) {
    track->has_next = video_frames_read(&track->frames, track->next);
    if (track->frames.decoder.way != DECODING_V4L2)
        return;
    /* These are the driver's own, which cannot say P3 or HDR. Software read the first frame's. */
    track->next->color_primaries = track->current->color_primaries;
    track->next->color_trc = track->current->color_trc;
    track->next->colorspace = track->current->colorspace;
    track->next->color_range = track->current->color_range;
}

/* Makes `next` a frame at or before `time`. An index by decoding time may land on a key frame that
 * is shown too late. */
static void seek(struct video_track *track, usec time) {
    for (usec from = track->frames.file.can_seek ? time : 0;;
         from = MAX(0, from - MAX(NEAR, time - from))) {
        video_frames_seek(&track->frames, from);
        read_next(track);
        if (from == 0 || (track->has_next && track->next->pts <= time))
            return;
    }
}

/* A last frame may rightly stay for long, as in a screen recording. */
static bool has_ended_early(const struct video_track *track) {
    const struct video_frames *frames = &track->frames;
    bool knows_last = frames->decoder.is_draining && video_file_has_timestamps(&frames->file);
    usec last = knows_last ? frames->file.latest - frames->origin : track->length.time;
    return !track->has_next && track->start + NEAR < MIN(last, track->length.time);
}

/* True if hardware has failed, and software has taken over with no position yet. */
static bool fall_back(struct video_track *track) {
    struct video_frames *frames = &track->frames;
    struct video_decoder *decoder = &frames->decoder;
    if (has_ended_early(track))
        video_decoder_fail(decoder, "it ends before the clip does");
    if (!decoder->failure[0] || frames->failure)
        return false;
    g_free(track->notice);
    track->notice = g_strdup_printf("%s failed at %.1f s: %s", video_decoding_name(decoder->way),
                                    usec_to_seconds(track->start), decoder->failure);
    return video_decoder_open(decoder, &frames->file, DECODING_SOFTWARE, &frames->failure);
}

/* For a new decoder. */
static void find_frame_after_current(struct video_track *track) {
    seek(track, track->start);
    while (track->has_next && track->next->pts <= track->start)
        read_next(track);
}

static bool is_whole(const struct video_track *track) {
    const struct video_frames *frames = &track->frames;
    return !frames->failure &&
           (!track->length.is_promised ||
            video_file_has_reached(&frames->file, frames->origin + track->length.time));
}

static bool advance(struct video_track *track, GError **error) {
    const GError *failure = track->frames.failure;
    if (!track->has_next && failure)
        return refuse_as(error, error_kind_of(failure), "%s", failure->message);
    if (!track->has_next)
        return refuse(error, "the clip breaks off after %.1f of its %.1f s",
                      usec_to_seconds(track->end), usec_to_seconds(track->length.time));
    av_frame_unref(track->current);
    av_frame_move_ref(track->current, track->next);
    track->start = MAX(0, track->current->pts);
    read_next(track);
    if (fall_back(track))
        find_frame_after_current(track);
    usec end = track->has_next ? track->next->pts : is_whole(track) ? track->length.time : 0;
    track->end = MAX(end, track->start + 1);
    return true;
}

static bool is_worth_seeking(const struct video_track *track, usec time, bool hurry) {
    const struct video_frames *frames = &track->frames;
    return frames->file.can_seek && time > track->end + NEAR &&
           (!hurry || video_file_has_key_between(&frames->file, frames->origin + track->end,
                                                 frames->origin + time));
}

bool video_track_go_to(struct video_track *track, usec time, bool hurry, GError **error) {
    struct video_decoder *decoder = &track->frames.decoder;
    if (time < track->start || is_worth_seeking(track, time, hurry)) {
        decoder->context->skip_frame = AVDISCARD_DEFAULT;
        seek(track, time);
        if (!track->has_next)
            video_decoder_fail(decoder, "it gives no frames after a seek");
        if (fall_back(track))
            seek(track, time);
        if (!advance(track, error))
            return false;
    }
    /* Frames that are timed by counting them cannot be left out. */
    bool may_skip = hurry && video_file_has_timestamps(&track->frames.file);
    usec give_up_at = clock_monotonic() + MAX_CATCH_UP;
    while (track->end <= time && !(hurry && clock_monotonic() > give_up_at)) {
        decoder->context->skip_frame =
            may_skip && time - track->end > BEHIND ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
        if (!advance(track, error))
            return false;
    }
    return true;
}

/* V4L2's decoders do not say when they cannot cope, nor which frames are interlaced. */
static const char *obstacle_to(const struct video_track *track, enum decoding way) {
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(track->current->format);
    if (format->flags & AV_PIX_FMT_FLAG_ALPHA)
        return "not for transparent video";
    if (way == DECODING_V4L2 &&
        (track->frames.was_interlaced || format->comp[0].depth > 8 || format->log2_chroma_h != 1))
        return "only for progressive 8-bit 4:2:0";
    return NULL;
}

void video_track_use_hardware(struct video_track *track) {
    g_autoptr(GString) reasons = g_string_new(NULL);
    struct video_frames *frames = &track->frames;
    for (enum decoding way = DECODING_VAAPI; way <= DECODING_V4L2; way++) {
        g_autoptr(GError) error = NULL;
        const char *obstacle = obstacle_to(track, way);
        if (reasons->len > 0)
            g_string_append(reasons, "; ");
        if (obstacle || !video_decoder_open(&frames->decoder, &frames->file, way, &error)) {
            g_string_append_printf(reasons, "%s: %s", video_decoding_name(way),
                                   obstacle ? obstacle : error->message);
            continue;
        }
        /* A device may refuse the clip only at its first packet. */
        find_frame_after_current(track);
        if (!fall_back(track))
            return;
        find_frame_after_current(track);
        g_string_append(reasons, track->notice);
        g_clear_pointer(&track->notice, g_free);
    }
    track->notice = g_strdup(reasons->str);
}

/* The other profiles have a base layer in HLG, PQ or SDR, which plays as that. */
static bool needs_dolby_vision(const struct video_file *file) {
    const AVDOVIDecoderConfigurationRecord *record =
        video_file_side_data(file, AV_PKT_DATA_DOVI_CONF, NULL);
    return record && (record->dv_profile == 5 ||
                      (record->dv_profile == 10 && record->dv_bl_signal_compatibility_id == 0));
}

bool video_track_open(struct video_track *track, int fd, enum video_track_kind kind,
                      GError **error) {
    *track = (struct video_track){.current = av_frame_alloc(), .next = av_frame_alloc()};
    struct video_frames *frames = &track->frames;
    if (!track->current || !track->next)
        return refuse(error, "out of memory");
    if (!video_frames_open(frames, fd, kind, error))
        return false;
    if (needs_dolby_vision(&frames->file))
        return refuse(error, "Dolby Vision with no HLG or HDR10 base (as in profile 5) would show "
                             "in false colours; export it as HLG, HDR10 or SDR");
    read_next(track);
    if (frames->file.is_encrypted)
        return refuse(error, "a copy-protected video; use a copy without protection");
    if (!track->has_next && !frames->failure)
        return refuse(error, "no frame of the video can be decoded: it is damaged, or larger than "
                             "8K; copy or export it again");
    track->length = video_file_measure(&frames->file, frames->origin, frames->period);
    track->length.time = MAX(track->length.time, 10 * USEC_PER_MSEC);
    return advance(track, error);
}

void video_track_finish(struct video_track *track) {
    av_frame_free(&track->current);
    av_frame_free(&track->next);
    video_frames_finish(&track->frames);
    g_clear_pointer(&track->notice, g_free);
}
