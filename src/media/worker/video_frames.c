#include "media/worker/video_frames.h"

#include "base/problem.h"
#include "media/worker/deinterlace.h"
#include "media/worker/module.h"

#include <string.h>

#define USUAL_RATE 25.0

bool video_frames_open(struct video_frames *frames, int fd, enum video_track_kind kind,
                       GError **error) {
    *frames = (struct video_frames){.held = av_frame_alloc()};
    if (!frames->held)
        return refuse(error, "out of memory");
    return video_file_open(&frames->file, fd, kind, error) &&
           video_decoder_open(&frames->decoder, &frames->file, DECODING_SOFTWARE, error);
}

static void stop_deinterlacing(struct video_frames *frames) {
    if (frames->deinterlacer)
        frames->calls->destroy(g_steal_pointer(&frames->deinterlacer));
    frames->is_ending = false;
}

void video_frames_finish(struct video_frames *frames) {
    stop_deinterlacing(frames);
    av_frame_free(&frames->held);
    video_decoder_finish(&frames->decoder);
    video_file_finish(&frames->file);
    g_clear_error(&frames->failure);
}

static void start_clock(struct video_frames *frames, int64_t timestamp) {
    AVRational coded = frames->decoder.context->framerate;
    double rate = video_file_has_timestamps(&frames->file) ? video_file_rate(&frames->file) : 0;
    if (rate <= 0)
        rate = coded.num > 0 && coded.den > 0 ? av_q2d(coded) : USUAL_RATE;
    frames->period = (usec)(USEC_PER_SEC / CLAMP(rate, 0.01, 1000));
    frames->origin = timestamp == AV_NOPTS_VALUE ? 0 : video_file_time(&frames->file, timestamp);
    frames->latest = -frames->period;
    frames->has_origin = true;
}

static bool is_interlaced(const AVFrame *frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
    return frame->flags & AV_FRAME_FLAG_INTERLACED;
#else
    return frame->interlaced_frame;
#endif
}

static void set_interlaced(AVFrame *frame, bool has_fields, bool is_top_first) {
#ifdef AV_FRAME_FLAG_INTERLACED
    frame->flags &= ~(AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST);
    frame->flags |= (has_fields ? AV_FRAME_FLAG_INTERLACED : 0) |
                    (is_top_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
#else
    frame->interlaced_frame = has_fields;
    frame->top_field_first = is_top_first;
#endif
}

static void settle_interlacing(struct video_frames *frames, AVFrame *frame) {
    enum AVCodecID codec = frames->decoder.context->codec_id;
    enum AVFieldOrder order = video_file_field_order(&frames->file);
    /* PNG's "interlacing" is only the order in which its pixels are stored. */
    if (codec == AV_CODEC_ID_PNG || codec == AV_CODEC_ID_APNG)
        set_interlaced(frame, false, false);
    frames->marks_frames |= is_interlaced(frame);
    if (!frames->marks_frames && order != AV_FIELD_UNKNOWN && order != AV_FIELD_PROGRESSIVE)
        set_interlaced(frame, true, order == AV_FIELD_TT || order == AV_FIELD_TB);
}

static bool decode(struct video_frames *frames, AVFrame *frame) {
    while (video_decoder_read(&frames->decoder, &frames->file, frame)) {
        int64_t timestamp = video_file_has_timestamps(&frames->file) ? frame->best_effort_timestamp
                                                                     : AV_NOPTS_VALUE;
        if (!frames->has_origin)
            start_clock(frames, timestamp);
        if (timestamp != AV_NOPTS_VALUE)
            frames->latest = video_file_time(&frames->file, timestamp) - frames->origin;
        else if (frames->latest != USEC_NEVER)
            frames->latest += frames->period;
        else
            continue;
        frame->pts = frames->latest;
        settle_interlacing(frames, frame);
        return true;
    }
    return false;
}

static bool start_deinterlacing(struct video_frames *frames, const AVFrame *model) {
    if (!frames->calls)
        frames->calls = module_load("deinterlace", "deinterlace_calls", &frames->failure);
    if (!frames->calls)
        return false;
    frames->deinterlacer = frames->calls->create(model);
    if (!frames->deinterlacer)
        return refuse(&frames->failure,
                      "cannot deinterlace the video; export it as progressive MP4 with H.264");
    frames->was_interlaced = true;
    memcpy(frames->shape, (int[]){model->width, model->height, model->format},
           sizeof frames->shape);
    return true;
}

bool video_frames_read(struct video_frames *frames, AVFrame *frame) {
    AVFrame *held = frames->held;
    av_frame_unref(frame);
    while (!frames->failure) {
        if (frames->deinterlacer && frames->calls->take(frames->deinterlacer, frame))
            return true;
        if (frames->is_ending)
            stop_deinterlacing(frames);
        bool has_frame = held->buf[0] || decode(frames, held);
        if (!frames->deinterlacer && (!has_frame || !is_interlaced(held))) {
            av_frame_move_ref(frame, held);
            return has_frame;
        }
        if (!frames->deinterlacer && !start_deinterlacing(frames, held))
            return false;
        /* A frame of another size waits until those before it have come out. */
        int shape[] = {held->width, held->height, held->format};
        frames->is_ending = !has_frame || memcmp(shape, frames->shape, sizeof shape) != 0;
        frames->calls->put(frames->deinterlacer, frames->is_ending ? NULL : held);
    }
    return false;
}

void video_frames_seek(struct video_frames *frames, usec time) {
    if (time > 0)
        video_file_seek(&frames->file, frames->origin + time);
    else
        video_file_rewind(&frames->file, frames->origin);
    frames->latest = time > 0 ? USEC_NEVER : -frames->period;
    video_decoder_reset(&frames->decoder, &frames->file);
    stop_deinterlacing(frames);
    av_frame_unref(frames->held);
}
