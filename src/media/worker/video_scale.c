#include "media/worker/video_scale.h"

#include "media/worker/canvas.h"

#include <libavutil/pixdesc.h>
#include <math.h>
#include <string.h>

/* Enough for the filter's taps, and a whole number of chroma samples. */
#define MARGIN 4
/* swscale's quick conversion to RGB takes two rows of this many pixels at a time. */
#define BLOCK_WIDTH 16

/* The part of a frame that is scaled, where that lands, and the part of that which is wanted. */
struct plan {
    struct rect from, to, wanted;
};

void video_scaler_finish(struct video_scaler *scaler) {
    video_colour_finish(&scaler->colour);
    sws_freeContext(scaler->first.context);
    sws_freeContext(scaler->second.context);
    image_finish(&scaler->spare);
    av_frame_free(&scaler->scaled);
}

bool video_keep_canvas(struct image *image, int width, int height, GError **error) {
    if (image->pixels && image->width == width && image->height == height)
        return true;
    image_finish(image);
    return canvas_create(image, width, height, 4, 0, error);
}

static bool keeps_size(const struct plan *plan) {
    return plan->from.width == plan->to.width && plan->from.height == plan->to.height;
}

static bool configure(struct scale_step *step, const struct video_colour *colour,
                      const AVFrame *frame, const struct plan *plan, enum AVPixelFormat format) {
    struct rect from = plan->from, to = plan->to;
    int matrix = (int)colour->matrix, full_range = colour->is_full_range;
    int settings[] = {frame->format, format,      matrix,   full_range,
                      from.width,    from.height, to.width, to.height};
    if (step->context && memcmp(settings, step->settings, sizeof settings) == 0)
        return true;
    memcpy(step->settings, settings, sizeof settings);
    sws_freeContext(step->context);
    /* The unscaled path to RGB is several times faster, and exact enough without being asked. */
    bool is_quick = keeps_size(plan) && format != AV_PIX_FMT_YUV422P;
    step->context =
        sws_getContext(from.width, from.height, frame->format, to.width, to.height, format,
                       SWS_BICUBIC | (is_quick ? 0 : SWS_ACCURATE_RND), NULL, NULL, NULL);
    if (!step->context)
        return false;
    /* White would otherwise come out in 16 bits as 255 * 256, and not 255 * 257. */
    int contrast = format == AV_PIX_FMT_BGRA ? 256 * 256 : 257 * 256;
    /* YUV that stays YUV keeps its matrix and its range, and RGB has neither. */
    const int *coefficients = sws_getCoefficients(matrix);
    sws_setColorspaceDetails(step->context, coefficients, full_range, coefficients, full_range, 0,
                             contrast, 1 << 16);
    return true;
}

/* Along one axis: the source pixels that the crop needs, and where they land. */
static void cover(int start, int size, int scaled, int source, int *from, int *from_size, int *to,
                  int *to_size) {
    double ratio = (double)scaled / source;
    int margin = scaled == source ? 0 : MARGIN;
    *from = MAX(0, (int)(start / ratio) - margin) / MARGIN * MARGIN;
    int end =
        MIN(source, ((int)ceil((start + size) / ratio) + margin + MARGIN - 1) / MARGIN * MARGIN);
    *from_size = end - *from;
    *to = MIN(start, (int)lround(*from * ratio));
    *to_size = MAX(start + size, (int)lround(end * ratio)) - *to;
}

/* Only the part that shows is converted, so a wall's tile does not pay for the wall. */
static struct plan plan_for(const AVFrame *frame, struct scaling scaling) {
    struct rect crop = scaling.crop, from, to;
    cover(crop.x, crop.width, scaling.width, frame->width, &from.x, &from.width, &to.x, &to.width);
    cover(crop.y, crop.height, scaling.height, frame->height, &from.y, &from.height, &to.y,
          &to.height);
    return (struct plan){
        .from = from, .to = to, .wanted = {crop.x - to.x, crop.y - to.y, crop.width, crop.height}};
}

static bool scale(struct scale_step *step, const struct video_colour *colour, const AVFrame *frame,
                  const struct plan *plan, enum AVPixelFormat format, uint8_t *const planes[4],
                  const int strides[4], GError **error) {
    AVFrame *part = av_frame_clone(frame);
    if (!part)
        return refuse(error, "out of memory");
    part->crop_left = (size_t)plan->from.x;
    part->crop_top = (size_t)plan->from.y;
    /* On ARM, the unscaled path reports 0 rows when it has converted them all. */
    bool done = av_frame_apply_cropping(part, AV_FRAME_CROP_UNALIGNED) == 0 &&
                configure(step, colour, frame, plan, format) &&
                sws_scale(step->context, (const uint8_t *const *)part->data, part->linesize, 0,
                          plan->from.height, planes, strides) >= 0;
    av_frame_free(&part);
    if (!done)
        return refuse(error, "cannot convert %s frames; export the clip as MP4 with H.264",
                      av_get_pix_fmt_name(frame->format));
    return true;
}

static bool scale_to_rgb(struct video_scaler *scaler, struct scale_step *step, const AVFrame *frame,
                         const struct plan *plan, struct image *out, GError **error) {
    /* The vector code writes past the end of a row, which only a whole image has room for. */
    bool fits = plan->to.width == out->width && plan->to.height == out->height && out->size > 0 &&
                !scaler->flips;
    if (!fits && !video_keep_canvas(&scaler->spare, plan->to.width, plan->to.height, error))
        return false;
    struct image *target = fits ? out : &scaler->spare;
    if (!scale(step, &scaler->colour, frame, plan, AV_PIX_FMT_BGRA, (uint8_t *[4]){target->pixels},
               (int[4]){(int)target->stride}, error))
        return false;
    if (!fits) {
        struct image wanted = canvas_part(target, plan->wanted);
        canvas_turn(&wanted, out, 0);
    }
    return true;
}

/* Into the top left of `scaler->scaled`, which gets this size and format. */
static bool scale_to_frame(struct video_scaler *scaler, const AVFrame *frame,
                           const struct plan *plan, struct rect size, enum AVPixelFormat format,
                           GError **error) {
    AVFrame *scaled = scaler->scaled;
    if (!scaled || !scaled->buf[0] || scaled->width != size.width ||
        scaled->height != size.height || scaled->format != format) {
        av_frame_free(&scaler->scaled);
        scaled = scaler->scaled = av_frame_alloc();
        if (!scaled)
            return refuse(error, "out of memory");
        scaled->width = size.width;
        scaled->height = size.height;
        scaled->format = format;
        if (av_frame_get_buffer(scaled, 0) < 0)
            return refuse(error, "out of memory");
    }
    return scale(&scaler->first, &scaler->colour, frame, plan, format, scaled->data,
                 scaled->linesize, error);
}

/* Where two pixels share their colour, swscale's general way to RGB is 2 of 255 short of green on
 * x86. Its exact way takes four times as long. Scaling as YUV and then converting by its quick way,
 * which ordinary frames of the right size take at once, keeps greys grey and is quicker than both.
 */
static bool needs_two_steps(const AVFrame *frame, const struct plan *plan) {
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    bool is_ordinary = frame->format == AV_PIX_FMT_YUV420P ||
                       frame->format == AV_PIX_FMT_YUVJ420P ||
                       frame->format == AV_PIX_FMT_YUV422P || frame->format == AV_PIX_FMT_YUVJ422P;
    if (is_ordinary && keeps_size(plan) && plan->to.width % 2 == 0 && plan->to.height % 2 == 0)
        return false;
    return format->log2_chroma_w > 0 && !(format->flags & AV_PIX_FMT_FLAG_ALPHA);
}

static bool scale_in_two_steps(struct video_scaler *scaler, const AVFrame *frame,
                               const struct plan *plan, struct image *out, GError **error) {
    struct rect blocks = {.width = FFALIGN(plan->to.width, BLOCK_WIDTH),
                          .height = FFALIGN(plan->to.height, 2)};
    if (!scale_to_frame(scaler, frame, plan, blocks, AV_PIX_FMT_YUV422P, error))
        return false;
    struct plan conversion = {.from = blocks, .to = blocks, .wanted = plan->wanted};
    return scale_to_rgb(scaler, &scaler->second, scaler->scaled, &conversion, out, error);
}

static const uint16_t *deep_row(const AVFrame *deep, int plane, int x, int y) {
    const void *row = deep->data[plane] + ((ptrdiff_t)y * deep->linesize[plane]);
    return (const uint16_t *)row + x;
}

/* Scaling comes first, so that a 4K clip's colours cost no more than the screen's pixels. */
static bool scale_and_map(struct video_scaler *scaler, const AVFrame *frame,
                          const struct plan *plan, struct image *out, GError **error) {
    enum { GREEN, BLUE, RED, ALPHA };
    bool has_alpha = av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_ALPHA;
    if (!scale_to_frame(scaler, frame, plan, plan->to,
                        has_alpha ? AV_PIX_FMT_GBRAP16 : AV_PIX_FMT_GBRP16, error))
        return false;
    const AVFrame *deep = scaler->scaled;
    for (int y = 0; y < out->height; y++) {
        int left = plan->wanted.x, top = plan->wanted.y + y;
        const uint16_t *rows[] = {deep_row(deep, RED, left, top), deep_row(deep, GREEN, left, top),
                                  deep_row(deep, BLUE, left, top)};
        colour_map_convert_planes(scaler->colour.map, rows, (size_t)out->width,
                                  (void *)image_at(out, 0, y));
        for (int x = 0; has_alpha && x < out->width; x++)
            image_at(out, x, y)[3] = (uint8_t)(deep_row(deep, ALPHA, left, top)[x] >> 8);
    }
    return true;
}

bool video_scale(struct video_scaler *scaler, const AVFrame *frame, struct scaling scaling,
                 struct image *out, GError **error) {
    struct image target = *out;
    if (scaler->flips) {
        scaling.crop.y = scaling.height - scaling.crop.y - scaling.crop.height;
        target.pixels = image_at(out, 0, out->height - 1);
        target.stride = -out->stride;
    }
    struct plan plan = plan_for(frame, scaling);
    if (scaler->colour.map)
        return scale_and_map(scaler, frame, &plan, &target, error);
    if (needs_two_steps(frame, &plan))
        return scale_in_two_steps(scaler, frame, &plan, &target, error);
    return scale_to_rgb(scaler, &scaler->first, frame, &plan, &target, error);
}
