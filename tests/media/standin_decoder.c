/* Preloaded, this passes FFmpeg's H.264 decoder off as V4L2's, which works for a number of frames.
 * $STANDIN_DECODER is that number and what happens then: "error", "end", "damage" or "crash". */
#include <dlfcn.h>
#include <libavcodec/avcodec.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool is_chosen;
static const AVCodecContext *hardware;

/* FFmpeg is loaded with a module, where RTLD_NEXT does not look. */
static void *original(const char *name) {
    return dlsym(dlopen("libavcodec.so." AV_STRINGIFY(LIBAVCODEC_VERSION_MAJOR), RTLD_LAZY), name);
}

const AVCodec *avcodec_find_decoder_by_name(const char *name) {
    const AVCodec *(*find)(const char *) = original("avcodec_find_decoder_by_name");
    is_chosen = strcmp(name, "h264_v4l2m2m") == 0;
    return find(is_chosen ? "h264" : name);
}

AVCodecContext *avcodec_alloc_context3(const AVCodec *codec) {
    AVCodecContext *(*allocate)(const AVCodec *) = original("avcodec_alloc_context3");
    AVCodecContext *context = allocate(codec);
    if (is_chosen || context == hardware)
        hardware = is_chosen ? context : NULL;
    is_chosen = false;
    return context;
}

/* V4L2's decoders cannot be flushed. */
void avcodec_flush_buffers(AVCodecContext *avctx) {
    void (*flush)(AVCodecContext *) = original("avcodec_flush_buffers");
    if (avctx != hardware)
        flush(avctx);
}

int avcodec_receive_frame(AVCodecContext *avctx, AVFrame *frame) {
    static long given;
    int (*receive)(AVCodecContext *, AVFrame *) = original("avcodec_receive_frame");
    const char *plan = getenv("STANDIN_DECODER");
    char *fault = NULL;
    if (avctx != hardware || !plan)
        return receive(avctx, frame);
    if (given < strtol(plan, &fault, 10)) {
        int result = receive(avctx, frame);
        given += result == 0;
        /* As a driver does, whatever the clip says. */
        frame->color_primaries = AVCOL_PRI_BT709;
        frame->color_trc = AVCOL_TRC_BT709;
        frame->colorspace = AVCOL_SPC_BT709;
        return result;
    }
    if (strstr(fault, "damage")) {
        int result = receive(avctx, frame);
        frame->decode_error_flags = FF_DECODE_ERROR_INVALID_BITSTREAM;
        return result;
    }
    if (strstr(fault, "crash"))
        (void)raise(SIGKILL);
    return strstr(fault, "end") ? AVERROR_EOF : AVERROR(EIO);
}
