#include "media/worker/heif_colour.h"

#include <libavcodec/avcodec.h>
#include <string.h>

void heif_colour_read(const struct heif_stream *stream, struct colour_tags *tags) {
    av_log_set_level(AV_LOG_QUIET);
    const AVCodec *codec = avcodec_find_decoder_by_name(stream->is_av1 ? "libdav1d" : "hevc");
    AVCodecContext *decoder = codec ? avcodec_alloc_context3(codec) : NULL;
    if (!decoder)
        return;
    /* AV1's sequence header is often only among the pixels. A decoder reads these as it opens. */
    size_t more = stream->is_av1 ? stream->data_size : 0, size = stream->setup_size + more;
    decoder->thread_count = 1;
    decoder->extradata = av_mallocz(size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (decoder->extradata) {
        decoder->extradata_size = (int)size;
        memcpy(decoder->extradata, stream->setup, stream->setup_size);
        if (more > 0)
            memcpy(decoder->extradata + stream->setup_size, stream->data, more);
    }
    if (avcodec_open2(decoder, codec, NULL) == 0) {
        tags->primaries = (int)decoder->color_primaries;
        tags->transfer = (int)decoder->color_trc;
    }
    avcodec_free_context(&decoder);
}
