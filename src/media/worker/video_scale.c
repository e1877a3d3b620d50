#include "media/worker/video_scale.h"

#include "media/worker/canvas.h"

#include <libavutil/pixdesc.h>
#include <math.h>
#include <string.h>

/* Enough for the filter's taps, and a whole number of chroma samples. */
#define MARGIN 4

/* The part of a frame that is scaled, where that lands, and the part of that which is wanted. */
struct plan {
    struct rect from, to, wanted;
};

void video_scaler_finish(struct video_scaler *scaler) {
    video_colour_finish(&scaler->colour);
    sws_freeContext(scaler->context);
    image_finish(&scaler->spare);
    av_frame_free(&scaler->deep);
}

bool video_keep_canvas(struct image *image, int width, int height, GError **error) {
    if (image->pixels && image->width == width && image->height == height)
        return true;
    image_finish(image);
    return canvas_create(image, width, height, 4, 0, error);
}

static bool configure(struct video_scaler *scaler, const AVFrame *frame, const struct plan *plan,
                      enum AVPixelFormat format) {
    struct rect from = plan->from, to = plan->to;
    int matrix = (int)scaler->colour.matrix, full_range = scaler->colour.is_full_range;
    int settings[] = {frame->format, format,      matrix,   full_range,
                      from.width,    from.height, to.width, to.height};
    if (scaler->context && memcmp(settings, scaler->settings, sizeof settings) == 0)
        return true;
    memcpy(scaler->settings, settings, sizeof settings);
    sws_freeContext(scaler->context);
    /* The unscaled path is several times faster, and exact enough without being asked. */
    bool same_size = from.width == to.width && from.height == to.height;
    scaler->context =
        sws_getContext(from.width, from.height, frame->format, to.width, to.height, format,
                       SWS_BICUBIC | (same_size ? 0 : SWS_ACCURATE_RND), NULL, NULL, NULL);
    /* White would otherwise come out in 16 bits as 255 * 256, and not 255 * 257. */
    int contrast = format == AV_PIX_FMT_BGRA ? 256 * 256 : 257 * 256;
    if (scaler->context)
        sws_setColorspaceDetails(scaler->context, sws_getCoefficients(matrix), full_range,
                                 sws_getCoefficients(SWS_CS_DEFAULT), 1, 0, contrast, 1 << 16);
    return scaler->context != NULL;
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

static bool scale(struct video_scaler *scaler, const AVFrame *frame, const struct plan *plan,
                  enum AVPixelFormat format, uint8_t *const planes[4], const int strides[4],
                  GError **error) {
    AVFrame *part = av_frame_clone(frame);
    if (!part)
        return refuse(error, "out of memory");
    part->crop_left = (size_t)plan->from.x;
    part->crop_top = (size_t)plan->from.y;
    /* On ARM, the unscaled path reports 0 rows when it has converted them all. */
    bool done = av_frame_apply_cropping(part, AV_FRAME_CROP_UNALIGNED) == 0 &&
                configure(scaler, frame, plan, format) &&
                sws_scale(scaler->context, (const uint8_t *const *)part->data, part->linesize, 0,
                          plan->from.height, planes, strides) >= 0;
    av_frame_free(&part);
    if (!done)
        return refuse(error, "cannot convert %s frames; export the clip as MP4 with H.264",
                      av_get_pix_fmt_name(frame->format));
    return true;
}

static bool scale_directly(struct video_scaler *scaler, const AVFrame *frame,
                           const struct plan *plan, struct image *out, GError **error) {
    /* The vector code writes past the end of a row, which only a whole image has room for. */
    bool fits = plan->to.width == out->width && plan->to.height == out->height && out->size > 0 &&
                !scaler->flips;
    if (!fits && !video_keep_canvas(&scaler->spare, plan->to.width, plan->to.height, error))
        return false;
    struct image *target = fits ? out : &scaler->spare;
    if (!scale(scaler, frame, plan, AV_PIX_FMT_BGRA, (uint8_t *[4]){target->pixels},
               (int[4]){(int)target->stride}, error))
        return false;
    if (!fits) {
        struct image wanted = canvas_part(target, plan->wanted);
        canvas_turn(&wanted, out, 0);
    }
    return true;
}

static bool keep_deep_frame(struct video_scaler *scaler, struct rect size,
                            enum AVPixelFormat format) {
    AVFrame *deep = scaler->deep;
    if (deep && deep->buf[0] && deep->width == size.width && deep->height == size.height &&
        deep->format == format)
        return true;
    av_frame_free(&scaler->deep);
    deep = scaler->deep = av_frame_alloc();
    if (!deep)
        return false;
    deep->width = size.width;
    deep->height = size.height;
    deep->format = format;
    return av_frame_get_buffer(deep, 0) == 0;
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
    if (!keep_deep_frame(scaler, plan->to, has_alpha ? AV_PIX_FMT_GBRAP16 : AV_PIX_FMT_GBRP16))
        return refuse(error, "out of memory");
    const AVFrame *deep = scaler->deep;
    if (!scale(scaler, frame, plan, deep->format, deep->data, deep->linesize, error))
        return false;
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
    return scaler->colour.map ? scale_and_map(scaler, frame, &plan, &target, error)
                              : scale_directly(scaler, frame, &plan, &target, error);
}
