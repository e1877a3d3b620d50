#include "media/worker/video_codecs.h"

#include "base/problem.h"

#include <libavcodec/avcodec.h>
#include <libavutil/avstring.h>

const char video_codec_names[] =
    /* Phones, cameras and the web. */
    "h264,hevc,vp8,vp9,libvpx,libvpx-vp9,libdav1d,libaom-av1,mpeg1video,mpeg2video,mpeg4,h263,"
    "mjpeg,mjpegb,dvvideo,theora,flv,vp6f,"
    /* Old QuickTime and AVI. */
    "svq1,svq3,cinepak,rpza,"
    /* Windows and Office. */
    "wmv1,wmv2,wmv3,vc1,msmpeg4v2,msmpeg4,msvideo1,"
    /* Editors and screen recorders. */
    "prores,dnxhd,cfhd,aic,qtrle,hap,ffv1,huffyuv,ffvhuff,utvideo,magicyuv,speedhq,jpeg2000,"
    "camtasia,rawvideo,v210,v410,r210,r10k,png,apng";

/* FFmpeg's own decoders leave out WebM's transparency. */
static const AVCodec *find_for_transparency(const AVStream *stream) {
    const AVDictionaryEntry *mode = av_dict_get(stream->metadata, "alpha_mode", NULL, 0);
    enum AVCodecID id = stream->codecpar->codec_id;
    if (!mode || !g_str_equal(mode->value, "1") || (id != AV_CODEC_ID_VP8 && id != AV_CODEC_ID_VP9))
        return NULL;
    return avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
}

static char *describe(const AVCodecParameters *track) {
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(track->codec_id);
    if (descriptor)
        return g_strdup(descriptor->long_name ? descriptor->long_name : descriptor->name);
    if (track->codec_tag == MKTAG('a', 'p', 'r', 'n') ||
        track->codec_tag == MKTAG('a', 'p', 'r', 'h'))
        return g_strdup("ProRes RAW");
    return g_strdup_printf("\"%s\"", av_fourcc2str(track->codec_tag));
}

const AVCodec *video_codec_find(const AVStream *stream, GError **error) {
    const AVCodec *codec = find_for_transparency(stream);
    if (codec)
        return codec;
    for (void *place = NULL; (codec = av_codec_iterate(&place));) {
        if (codec->id == stream->codecpar->codec_id && av_codec_is_decoder(codec) &&
            av_match_name(codec->name, video_codec_names))
            return codec;
    }
    if (stream->codecpar->codec_id == AV_CODEC_ID_NONE && stream->codecpar->codec_tag == 0) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "a damaged or incomplete video, or one of an unknown kind; copy it again, or "
                    "export it as MP4 with H.264");
        return NULL;
    }
    g_autofree char *name = describe(stream->codecpar);
    g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                "video in the format %s is not played; export it as MP4 with H.264", name);
    return NULL;
}
