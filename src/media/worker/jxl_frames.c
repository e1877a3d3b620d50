#include "media/worker/jxl_frames.h"

#include <jxl/decode.h>
#include <math.h>

#define MAX_DELAY_MS 3600e3

struct jxl_frames {
    GBytes *file;
    int width, height;
    JxlDecoder *decoder;
    int decoded; /* frames that it has given */
    uint8_t *pixels;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JxlDecoder, JxlDecoderDestroy)

static JxlDecoder *start_decoder(GBytes *file, int events) {
    g_autoptr(JxlDecoder) decoder = JxlDecoderCreate(NULL);
    if (!decoder || JxlDecoderSubscribeEvents(decoder, events) != JXL_DEC_SUCCESS ||
        JxlDecoderSetInput(decoder, g_bytes_get_data(file, NULL), g_bytes_get_size(file)) !=
            JXL_DEC_SUCCESS)
        return NULL;
    return g_steal_pointer(&decoder);
}

/* With no pixels asked for, it only steps from frame to frame. */
bool jxl_is_cut_short(GBytes *file) {
    g_autoptr(JxlDecoder) decoder = start_decoder(file, JXL_DEC_FRAME);
    JxlDecoderStatus status = JXL_DEC_FRAME;
    while (decoder && status == JXL_DEC_FRAME)
        status = JxlDecoderProcessInput(decoder);
    return status == JXL_DEC_NEED_MORE_INPUT;
}

static bool read_info(JxlDecoder *decoder, JxlBasicInfo *info) {
    return decoder && JxlDecoderProcessInput(decoder) == JXL_DEC_BASIC_INFO &&
           JxlDecoderGetBasicInfo(decoder, info) == JXL_DEC_SUCCESS;
}

bool jxl_is_premultiplied(GBytes *file) {
    g_autoptr(JxlDecoder) decoder = start_decoder(file, JXL_DEC_BASIC_INFO);
    JxlBasicInfo info;
    return read_info(decoder, &info) && info.alpha_premultiplied;
}

GArray *jxl_list_delays(GBytes *file) {
    GArray *delays = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(JxlDecoder) decoder = start_decoder(file, JXL_DEC_BASIC_INFO | JXL_DEC_FRAME);
    JxlBasicInfo info;
    if (!read_info(decoder, &info) || !info.have_animation)
        return delays;
    double tick = 1000.0 * info.animation.tps_denominator / MAX(1, info.animation.tps_numerator);
    JxlFrameHeader frame;
    while (JxlDecoderProcessInput(decoder) == JXL_DEC_FRAME &&
           JxlDecoderGetFrameHeader(decoder, &frame) == JXL_DEC_SUCCESS) {
        int delay = (int)round(MIN(frame.duration * tick, MAX_DELAY_MS));
        g_array_append_val(delays, delay);
    }
    return delays;
}

struct jxl_frames *jxl_frames_create(GBytes *file, int width, int height) {
    struct jxl_frames *frames = g_new(struct jxl_frames, 1);
    *frames = (struct jxl_frames){.file = file, .width = width, .height = height};
    return frames;
}

void jxl_frames_destroy(struct jxl_frames *frames) {
    if (!frames)
        return;
    g_clear_pointer(&frames->decoder, JxlDecoderDestroy);
    g_free(frames->pixels);
    g_free(frames);
}

static bool decode_next(struct jxl_frames *frames, size_t size) {
    static const JxlPixelFormat rgba = {.num_channels = 4, .data_type = JXL_TYPE_UINT8};
    return frames->decoder && frames->pixels &&
           JxlDecoderProcessInput(frames->decoder) == JXL_DEC_NEED_IMAGE_OUT_BUFFER &&
           JxlDecoderSetImageOutBuffer(frames->decoder, &rgba, frames->pixels, size) ==
               JXL_DEC_SUCCESS &&
           JxlDecoderProcessInput(frames->decoder) == JXL_DEC_FULL_IMAGE;
}

VipsImage *jxl_frames_decode(struct jxl_frames *frames, int index) {
    size_t size = (size_t)frames->width * (size_t)frames->height * 4;
    if (!frames->pixels)
        frames->pixels = g_try_malloc(size);
    if (!frames->decoder || frames->decoded > index + 1) {
        g_clear_pointer(&frames->decoder, JxlDecoderDestroy);
        frames->decoder = start_decoder(frames->file, JXL_DEC_FULL_IMAGE);
        frames->decoded = 0;
    }
    for (; frames->decoded <= index; frames->decoded++) {
        if (!decode_next(frames, size)) {
            vips_error("libjxl", "cannot decode frame %d", frames->decoded + 1);
            return NULL;
        }
    }
    VipsImage *frame = vips_image_new_from_memory(frames->pixels, size, frames->width,
                                                  frames->height, 4, VIPS_FORMAT_UCHAR);
    if (frame)
        frame->Type = VIPS_INTERPRETATION_sRGB;
    return frame;
}
