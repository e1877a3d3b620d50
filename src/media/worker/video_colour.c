#include "media/worker/video_colour.h"

#include <libavutil/mastering_display_metadata.h>

static const void *side_data(const struct video_file *file, enum AVPacketSideDataType of_file,
                             const AVFrame *frame, enum AVFrameSideDataType of_frame,
                             size_t *size) {
    const AVFrameSideData *side = av_frame_get_side_data(frame, of_frame);
    if (!side)
        return video_file_side_data(file, of_file, size);
    *size = side->size;
    return side->data;
}

static double peak_of(const struct video_file *file, const AVFrame *frame) {
    size_t size = 0;
    const AVContentLightMetadata *light = side_data(file, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, frame,
                                                    AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, &size);
    if (light && light->MaxCLL > 0)
        return light->MaxCLL;
    const AVMasteringDisplayMetadata *display =
        side_data(file, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, frame,
                  AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, &size);
    return display && display->has_luminance ? av_q2d(display->max_luminance) : 0;
}

/* In each of H.273's lists 2 is "unspecified", and in those of primaries and transfers 0 is unused.
 */
static int stated_or(int value, int other) {
    return value == 0 || value == 2 ? other : value;
}

static enum AVColorSpace matrix_of(const struct video_colour *colour, const AVFrame *frame,
                                   enum AVColorSpace containers) {
    if (frame->colorspace != AVCOL_SPC_UNSPECIFIED)
        return frame->colorspace;
    if (containers != AVCOL_SPC_UNSPECIFIED)
        return containers;
    if (colour->is_known)
        return colour->matrix;
    if (colour->tags.primaries == AVCOL_PRI_BT2020)
        return AVCOL_SPC_BT2020_NCL;
    /* An untagged clip follows the convention of its size. */
    return MAX(frame->width, frame->height) >= 1280 ? AVCOL_SPC_BT709 : AVCOL_SPC_BT470BG;
}

void video_colour_update(struct video_colour *colour, const struct video_file *file,
                         const AVFrame *frame) {
    const AVCodecParameters *track = file->stream->codecpar;
    struct colour_tags before = colour->tags, *tags = &colour->tags;
    tags->primaries = stated_or((int)frame->color_primaries,
                                stated_or((int)track->color_primaries, before.primaries));
    tags->transfer =
        stated_or((int)frame->color_trc, stated_or((int)track->color_trc, before.transfer));
    colour->matrix = matrix_of(colour, frame, track->color_space);
    /* Decoders report a limited range also for a stream that says nothing. */
    bool says_nothing =
        frame->color_range == AVCOL_RANGE_UNSPECIFIED || frame->colorspace == AVCOL_SPC_UNSPECIFIED;
    colour->is_full_range = frame->color_range == AVCOL_RANGE_JPEG ||
                            (says_nothing && track->color_range == AVCOL_RANGE_JPEG);
    if (colour->is_known && tags->primaries == before.primaries &&
        tags->transfer == before.transfer)
        return;
    colour->is_known = true;
    tags->peak = peak_of(file, frame);
    struct colour_tags all = *tags;
    all.icc =
        side_data(file, AV_PKT_DATA_ICC_PROFILE, frame, AV_FRAME_DATA_ICC_PROFILE, &all.icc_size);
    colour_map_destroy(colour->map);
    colour->map = colour_map_create(&all);
}

void video_colour_finish(struct video_colour *colour) {
    g_clear_pointer(&colour->map, colour_map_destroy);
}
