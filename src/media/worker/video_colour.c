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

/* In the same order as for a still. */
static struct colour_tags deciding_tags(struct colour_tags tags, const struct video_file *file,
                                        const AVFrame *frame) {
    if (file->stream->codecpar->codec_id == AV_CODEC_ID_APNG) {
        struct colour_tags own = colour_tags_of_png(file->fd);
        if (own.transfer)
            return own;
    }
    tags.icc =
        side_data(file, AV_PKT_DATA_ICC_PROFILE, frame, AV_FRAME_DATA_ICC_PROFILE, &tags.icc_size);
    if (!tags.icc || colour_tags_are_hdr(&tags))
        return tags;
    struct colour_tags of_profile = colour_tags_of_profile(tags.icc, tags.icc_size);
    of_profile.peak = tags.peak;
    return colour_tags_are_hdr(&of_profile) ? of_profile : tags;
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
    struct colour_tags all = deciding_tags(*tags, file, frame);
    colour->is_hdr = colour_tags_are_hdr(&all);
    colour_map_destroy(colour->map);
    colour->map = colour_map_create(&all);
}

bool video_colour_knows_matrix(const struct video_colour *colour) {
    return colour->matrix <= AVCOL_SPC_BT2020_CL && colour->matrix != AVCOL_SPC_YCGCO;
}

void video_colour_finish(struct video_colour *colour) {
    g_clear_pointer(&colour->map, colour_map_destroy);
}
