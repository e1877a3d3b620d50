#include "media/worker/video.h"

#include "base/file_format.h"
#include "media/worker/canvas.h"
#include "media/worker/video_scale.h"
#include "media/worker/video_track.h"

#include <libavutil/display.h>
#include <libavutil/pixdesc.h>
#include <math.h>
#include <string.h>

/* A frame whose shape is this near to the first one's fills the same place. */
#define SHAPE_TOLERANCE 0.02

struct video {
    struct source source;
    struct video_track track, alpha_track;
    struct video_scaler scaler, alpha_scaler;
    bool has_alpha_track;
    AVRational pixel_aspect; /* the latest that was stated */
    double shape;            /* the first frame's width over its height, before it is turned */
    struct image whole, whole_alpha; /* a transparent frame at its own size */
};

static bool is_transparent(const struct video *video) {
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(video->track.current->format);
    return video->has_alpha_track || (format->flags & AV_PIX_FMT_FLAG_ALPHA &&
                                      video_file_may_be_transparent(&video->track.frames.file));
}

static double shape_of_frame(const struct video *video) {
    const AVFrame *frame = video->track.current;
    return frame->width * av_q2d(video->pixel_aspect) / frame->height;
}

static bool has_first_shape(const struct video *video) {
    return fabs(log(shape_of_frame(video) / video->shape)) <= SHAPE_TOLERANCE;
}

static void note_frame(struct video *video) {
    struct video_track *track = &video->track;
    const struct video_file *file = &track->frames.file;
    /* In a stream, what probing found holds only for the first frames. */
    AVRational aspect =
        file->format->iformat->flags & AVFMT_TS_DISCONT &&
                track->current->sample_aspect_ratio.num > 0
            ? track->current->sample_aspect_ratio
            : av_guess_sample_aspect_ratio(file->format, file->stream, track->current);
    if (aspect.num > 0 && aspect.den > 0)
        video->pixel_aspect = aspect;
    if (video->shape == 0)
        video->shape = shape_of_frame(video);
    video_colour_update(&video->scaler.colour, file, track->current);
    video->source.opaque = !is_transparent(video) && has_first_shape(video);
    video->source.start = track->start;
    video->source.end = track->end;
    if (track->notice) {
        g_free(video->source.notice);
        video->source.notice = g_steal_pointer(&track->notice);
    }
}

static bool go_to(struct source *source, usec time, bool hurry, GError **error) {
    struct video *video = (struct video *)source;
    bool done = video_track_go_to(&video->track, time, hurry, error);
    note_frame(video);
    return done && (!video->has_alpha_track ||
                    video_track_go_to(&video->alpha_track,
                                      MIN(source->start, video->alpha_track.length.time - 1), false,
                                      error));
}

static bool convert_whole(struct video_scaler *scaler, const AVFrame *frame, const AVFrame *model,
                          struct image *out, GError **error) {
    struct scaling scaling = {model->width, model->height, {0, 0, model->width, model->height}};
    return video_keep_canvas(out, model->width, model->height, error) &&
           video_scale(scaler, frame, scaling, out, error);
}

/* `alpha` is NULL if `image` has its own. */
static void premultiply(const struct image *image, const struct image *alpha) {
    for (int y = 0; y < image->height; y++) {
        uint8_t *pixel = image_at(image, 0, y);
        for (int x = 0; x < image->width; x++, pixel += 4) {
            if (alpha)
                pixel[3] = image_at(alpha, x, y)[1];
            for (int i = 0; i < 3 && pixel[3] < 255; i++)
                pixel[i] = (uint8_t)(((pixel[i] * pixel[3]) + 127) / 255);
        }
    }
}

/* It is scaled only once it is premultiplied, or hidden colours would bleed into its edges. */
static bool draw_transparent(struct video *video, struct scaling scaling, struct image *out,
                             GError **error) {
    const AVFrame *frame = video->track.current;
    if (!convert_whole(&video->scaler, frame, frame, &video->whole, error) ||
        (video->has_alpha_track && !convert_whole(&video->alpha_scaler, video->alpha_track.current,
                                                  frame, &video->whole_alpha, error)))
        return false;
    premultiply(&video->whole, video->has_alpha_track ? &video->whole_alpha : NULL);
    g_autoptr(cairo_t) cairo = canvas_cairo(out, scaling.crop.x, scaling.crop.y);
    cairo_scale(cairo, (double)scaling.width / frame->width,
                (double)scaling.height / frame->height);
    cairo_surface_t *surface = canvas_surface(&video->whole, CAIRO_FORMAT_ARGB32);
    cairo_set_source_surface(cairo, surface, 0, 0);
    cairo_surface_destroy(surface);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_set_operator(cairo, CAIRO_OPERATOR_SOURCE);
    cairo_paint(cairo);
    return true;
}

static bool draw_frame(struct video *video, struct scaling scaling, struct image *out,
                       GError **error) {
    if (is_transparent(video))
        return draw_transparent(video, scaling, out, error);
    return video_scale(&video->scaler, video->track.current, scaling, out, error);
}

/* A frame of another shape lies in the middle of the first one's place, with clear bars. */
static bool draw(struct source *source, struct scaling scaling, struct image *out, GError **error) {
    struct video *video = (struct video *)source;
    if (has_first_shape(video))
        return draw_frame(video, scaling, out, error);
    double wider = shape_of_frame(video) / video->shape;
    int width = MAX(1, (int)lround(scaling.width * MIN(1, wider)));
    int height = MAX(1, (int)lround(scaling.height / MAX(1, wider)));
    struct rect place = {(scaling.width - width) / 2, (scaling.height - height) / 2, width, height};
    struct rect seen = rect_intersect(place, scaling.crop);
    for (int y = 0; y < out->height; y++)
        memset(image_at(out, 0, y), 0, (size_t)out->width * 4);
    if (rect_is_empty(seen))
        return true;
    struct image part =
        canvas_part(out, (struct rect){seen.x - scaling.crop.x, seen.y - scaling.crop.y, seen.width,
                                       seen.height});
    struct rect crop = {seen.x - place.x, seen.y - place.y, seen.width, seen.height};
    return draw_frame(video, (struct scaling){width, height, crop}, &part, error);
}

static void finish(struct source *source) {
    struct video *video = (struct video *)source;
    video_scaler_finish(&video->scaler);
    video_scaler_finish(&video->alpha_scaler);
    video_track_finish(&video->track);
    video_track_finish(&video->alpha_track);
    image_finish(&video->whole);
    image_finish(&video->whole_alpha);
}

/* Any mirroring is a flip from top to bottom, followed by a turn. */
static void read_orientation(struct video *video) {
    static const struct {
        int rotation;
        bool flips;
    } by_exif[] = {[2] = {180, true}, [3] = {180, false}, [4] = {0, true},   [5] = {90, true},
                   [6] = {90, false}, [7] = {270, true},  [8] = {270, false}};
    const struct video_file *file = &video->track.frames.file;
    if (file->stream->codecpar->codec_id == AV_CODEC_ID_APNG) {
        int orientation = png_orientation(file->fd);
        video->source.rotation = by_exif[orientation].rotation;
        video->scaler.flips = by_exif[orientation].flips;
        return;
    }
    const AVFrameSideData *own =
        av_frame_get_side_data(video->track.current, AV_FRAME_DATA_DISPLAYMATRIX);
    const int32_t *matrix =
        own ? (const void *)own->data : video_file_side_data(file, AV_PKT_DATA_DISPLAYMATRIX, NULL);
    double anticlockwise = matrix ? av_display_rotation_get(matrix) : NAN;
    if (!matrix || !isfinite(anticlockwise))
        return;
    video->source.rotation = (int)((4 - lround(anticlockwise / 90)) % 4) * 90;
    video->scaler.flips = video->alpha_scaler.flips =
        (int64_t)matrix[0] * matrix[4] < (int64_t)matrix[1] * matrix[3];
}

static struct video_facts facts_of(const struct video *video) {
    const struct video_track *track = &video->track;
    const struct video_file *file = &track->frames.file;
    struct video_facts facts = {
        .width = track->current->width,
        .height = track->current->height,
        .rate = (double)USEC_PER_SEC / (double)track->frames.period,
        .depth = av_pix_fmt_desc_get(track->current->format)->comp[0].depth,
        .bit_rate = av_rescale(avio_size(file->format->pb), 8 * USEC_PER_SEC, track->length.time),
        .is_hdr = video->scaler.colour.is_hdr,
        .threads = track->frames.decoder.context->thread_count,
        .is_converted = video->scaler.colour.map != NULL,
        .is_interlaced = track->frames.was_interlaced,
    };
    if (video_file_has_timestamps(file) && video_file_rate(file) > 0)
        facts.rate = video_file_rate(file);
    g_strlcpy(facts.codec, avcodec_get_name(file->stream->codecpar->codec_id), sizeof facts.codec);
    return facts;
}

static void describe(struct video *video) {
    struct source *source = &video->source;
    const struct video_track *track = &video->track;
    note_frame(video);
    read_orientation(video);
    double height = track->current->height;
    double width = track->current->width * av_q2d(video->pixel_aspect);
    source->width = source->rotation % 180 ? height : width;
    source->height = source->rotation % 180 ? width : height;
    source->motion = video_file_is_animation(&track->frames.file) ? MOTION_ANIMATION : MOTION_VIDEO;
    source->length = track->length.time;
    source->video = facts_of(video);
}

static bool open_alpha_track(struct video *video, int fd, GError **error) {
    struct video_track *track = &video->alpha_track;
    if (!video_track_open(track, fd, TRACK_ALPHA, error))
        return false;
    video->has_alpha_track = true;
    video->alpha_scaler.colour.matrix = AVCOL_SPC_BT709;
    video->alpha_scaler.colour.is_full_range = track->current->color_range == AVCOL_RANGE_JPEG;
    return true;
}

/* So that `check` tells of what would otherwise be found only by playing it. */
static void warn_if_cut_short(const struct video_track *track, const struct load_context *context) {
    if (context->warnings && track->length.is_promised &&
        !video_file_lasts_until(&track->frames.file, track->frames.origin + track->length.time))
        source_warn(context, "the clip breaks off before the end of its %.1f s; copy it again",
                    usec_to_seconds(track->length.time));
    if (context->warnings && video_file_is_cut_avi(&track->frames.file))
        source_warn(context, "the clip breaks off after %.1f s; copy it again",
                    usec_to_seconds(track->length.time));
}

struct source *video_open(int fd, const struct source_request *request, GError **error) {
    static const struct source_kind kind = {.draw = draw, .go_to = go_to, .finish = finish};
    struct video *video = g_new0(struct video, 1);
    g_autoptr(Source) source = &video->source;
    source->kind = &kind;
    video->pixel_aspect = (AVRational){1, 1};
    av_log_set_level(AV_LOG_QUIET);
    if (!video_track_open(&video->track, fd, TRACK_PICTURE, error) ||
        (video_file_has_alpha_track(&video->track.frames.file) &&
         !open_alpha_track(video, fd, error)))
        return NULL;
    describe(video);
    warn_if_cut_short(&video->track, request->context);
    if (!video_colour_knows_matrix(&video->scaler.colour))
        source_warn(
            request->context,
            "its colour matrix is a rare one, and shows in false colours; export it in BT.709");
    /* Software has judged the file and read its tags, so hardware changes neither. */
    if (request->uses_hardware && source->motion == MOTION_VIDEO)
        video_track_use_hardware(&video->track);
    return g_steal_pointer(&source);
}
