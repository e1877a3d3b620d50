#include "media/worker/video_scale.h"

#include "media/worker/canvas.h"

#include <libavutil/pixdesc.h>
#include <math.h>
#include <string.h>

/* Enough for the filter's taps, and a whole number of chroma samples. */
#define MARGIN 4

void video_scaler_finish(struct video_scaler *scaler) {
    sws_freeContext(scaler->context);
    image_finish(&scaler->spare);
}

/* An untagged clip follows the convention of its size. */
static int matrix_of(const AVFrame *frame) {
    if (frame->colorspace != AVCOL_SPC_UNSPECIFIED)
        return frame->colorspace;
    return MAX(frame->width, frame->height) >= 1280 ? SWS_CS_ITU709 : SWS_CS_ITU601;
}

static bool configure(struct video_scaler *scaler, const AVFrame *frame, struct rect from,
                      struct rect to) {
    int full_range = frame->color_range == AVCOL_RANGE_JPEG;
    int settings[] = {frame->format, matrix_of(frame), full_range, from.width,
                      from.height,   to.width,         to.height};
    if (scaler->context && memcmp(settings, scaler->settings, sizeof settings) == 0)
        return true;
    memcpy(scaler->settings, settings, sizeof settings);
    sws_freeContext(scaler->context);
    /* The unscaled path is several times faster, and exact enough without being asked. */
    bool same_size = from.width == to.width && from.height == to.height;
    scaler->context =
        sws_getContext(from.width, from.height, frame->format, to.width, to.height, AV_PIX_FMT_BGRA,
                       SWS_BICUBIC | (same_size ? 0 : SWS_ACCURATE_RND), NULL, NULL, NULL);
    if (scaler->context)
        sws_setColorspaceDetails(scaler->context, sws_getCoefficients(matrix_of(frame)), full_range,
                                 sws_getCoefficients(SWS_CS_DEFAULT), 1, 0, 1 << 16, 1 << 16);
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
bool video_scale(struct video_scaler *scaler, const AVFrame *frame, struct scaling scaling,
                 struct image *out, GError **error) {
    struct rect crop = scaling.crop, from, to;
    cover(crop.x, crop.width, scaling.width, frame->width, &from.x, &from.width, &to.x, &to.width);
    cover(crop.y, crop.height, scaling.height, frame->height, &from.y, &from.height, &to.y,
          &to.height);
    bool direct = rect_equal(to, crop);
    if (!direct && (scaler->spare.width != to.width || scaler->spare.height != to.height)) {
        image_finish(&scaler->spare);
        if (!canvas_create(&scaler->spare, to.width, to.height, 4, 0, error))
            return false;
    }
    AVFrame *part = av_frame_clone(frame);
    if (!part)
        return refuse(error, "out of memory");
    part->crop_left = (size_t)from.x;
    part->crop_top = (size_t)from.y;
    struct image *target = direct ? out : &scaler->spare;
    /* On ARM, the unscaled path reports 0 rows when it has converted them all. */
    bool done =
        av_frame_apply_cropping(part, AV_FRAME_CROP_UNALIGNED) == 0 &&
        configure(scaler, frame, from, to) &&
        sws_scale(scaler->context, (const uint8_t *const *)part->data, part->linesize, 0,
                  from.height, (uint8_t *[4]){target->pixels}, (int[4]){(int)target->stride}) >= 0;
    av_frame_free(&part);
    if (done && !direct) {
        struct image wanted = canvas_part(
            target, (struct rect){crop.x - to.x, crop.y - to.y, crop.width, crop.height});
        canvas_turn(&wanted, out, 0);
    }
    if (!done)
        return refuse(error, "cannot convert %s frames", av_get_pix_fmt_name(frame->format));
    return true;
}
