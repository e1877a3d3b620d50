/* libvips would decode every frame of a WebP before giving the first, so those go to libwebp. */
#include "media/worker/animation.h"

#include "media/worker/jxl_frames.h"

#include <webp/demux.h>

/* What browsers make of a delay too short to be meant. */
#define MIN_DELAY_MS 11
#define STAND_IN_DELAY_MS 100

struct animation {
    struct source *source;
    const struct still *still;
    int count;
    usec *ends; /* of each frame; one that is only a layer of the next ends as it starts */
    int current;
    int decoded; /* frames that the decoder has given */
    VipsImage *gif;
    struct jxl_frames *jxl;
    WebPAnimDecoder *webp;
    uint8_t *pixels;
};

static size_t colour_table_size(uint8_t flags) {
    return flags & 0x80 ? (size_t)6 << (flags & 7) : 0;
}

/* An image of a GIF with no control block before it has no delay, but libvips reports 100 ms. */
static void clear_invented_delays(GBytes *file, int *delays, int count) {
    size_t size = 0;
    const uint8_t *gif = g_bytes_get_data(file, &size);
    bool timed = false;
    for (size_t at = size > 13 ? 13 + colour_table_size(gif[10]) : size;
         count > 0 && at + 10 < size; at++) {
        if (gif[at] == ',') {
            *delays++ *= timed;
            count--;
            timed = false;
            at += 11 + colour_table_size(gif[at + 9]);
        } else {
            timed = timed || gif[at + 1] == 0xf9;
            at += 2;
        }
        while (at < size && gif[at])
            at += gif[at] + 1;
    }
}

/* Each frame's milliseconds. */
static GArray *list_delays(const struct still *still) {
    if (still->format == FORMAT_JXL)
        return jxl_list_delays(still->bytes);
    GArray *delays = g_array_new(FALSE, FALSE, sizeof(int));
    int *reported = NULL;
    int count = 0;
    if ((still->format != FORMAT_GIF && still->format != FORMAT_WEBP) ||
        vips_image_get_n_pages(still->header) < 2 ||
        vips_image_get_array_int(still->header, "delay", &reported, &count))
        return delays;
    g_array_append_vals(delays, reported, (guint)count);
    if (still->format == FORMAT_GIF)
        clear_invented_delays(still->bytes, (void *)delays->data, count);
    return delays;
}

struct animation *animation_create(struct source *source, const struct still *still) {
    VipsImage *header = still->header;
    g_autoptr(GArray) list = list_delays(still);
    const int *delays = (void *)list->data;
    int count = (int)list->len;
    if (count < 2)
        return NULL;
    bool any_timed = false;
    for (int i = 0; i < count; i++)
        any_timed = any_timed || delays[i] > 0;
    struct animation *animation = g_new(struct animation, 1);
    *animation = (struct animation){
        .source = source, .still = still, .count = count, .ends = g_new(usec, count)};
    if (still->format == FORMAT_JXL)
        animation->jxl = jxl_frames_create(still->bytes, header->Xsize, header->Ysize);
    for (int i = 0; i < count; i++) {
        bool is_layer = delays[i] == 0 && any_timed && i + 1 < count;
        int delay = is_layer ? 0 : delays[i] < MIN_DELAY_MS ? STAND_IN_DELAY_MS : delays[i];
        animation->ends[i] = source->length += delay * USEC_PER_MSEC;
    }
    /* With no delay and no loop, the images are the layers of one still. */
    int plays = 0;
    bool is_still = !any_timed && vips_image_get_int(header, "loop", &plays) == 0 && plays == 1;
    source->motion = is_still ? MOTION_STILL : MOTION_ANIMATION;
    source->opaque = false;
    animation_go_to(animation, is_still ? source->length : 0);
    return animation;
}

void animation_destroy(struct animation *animation) {
    if (!animation)
        return;
    g_clear_object(&animation->gif);
    jxl_frames_destroy(animation->jxl);
    WebPAnimDecoderDelete(animation->webp);
    g_free(animation->ends);
    g_free(animation);
}

void animation_go_to(struct animation *animation, usec time) {
    struct source *source = animation->source;
    int index = time < source->start ? 0 : animation->current;
    while (index + 1 < animation->count && animation->ends[index] <= time)
        index++;
    animation->current = index;
    source->start = index > 0 ? animation->ends[index - 1] : 0;
    source->end = animation->ends[index];
}

static VipsImage *webp_frame(struct animation *animation) {
    GBytes *file = animation->still->bytes;
    WebPData data = {g_bytes_get_data(file, NULL), g_bytes_get_size(file)};
    WebPAnimInfo info;
    if (!animation->webp)
        animation->webp = WebPAnimDecoderNew(&data, NULL);
    if (!animation->webp || !WebPAnimDecoderGetInfo(animation->webp, &info))
        return NULL;
    if (animation->decoded > animation->current + 1) {
        WebPAnimDecoderReset(animation->webp);
        animation->decoded = 0;
    }
    for (int timestamp = 0; animation->decoded <= animation->current; animation->decoded++) {
        if (!WebPAnimDecoderGetNext(animation->webp, &animation->pixels, &timestamp))
            return NULL;
    }
    VipsImage *frame = vips_image_new_from_memory(
        animation->pixels, (size_t)info.canvas_width * info.canvas_height * 4,
        (int)info.canvas_width, (int)info.canvas_height, 4, VIPS_FORMAT_UCHAR);
    if (frame)
        frame->Type = VIPS_INTERPRETATION_sRGB;
    return frame;
}

/* libvips gives the frames as one tall picture, which can be read only from top to bottom. */
static VipsImage *gif_frame(struct animation *animation) {
    if (animation->decoded > animation->current)
        g_clear_object(&animation->gif);
    if (!animation->gif &&
        vips_gifload_source(animation->still->input, &animation->gif, "n", -1, "access",
                            VIPS_ACCESS_SEQUENTIAL, "fail_on", VIPS_FAIL_ON_TRUNCATED, NULL))
        return NULL;
    animation->decoded = animation->current + 1;
    int height = vips_image_get_page_height(animation->gif);
    g_autoptr(Vips) strip = NULL;
    if (vips_crop(animation->gif, &strip, 0, animation->current * height, animation->gif->Xsize,
                  height, NULL))
        return NULL;
    return vips_image_copy_memory(strip);
}

VipsImage *animation_frame(struct animation *animation) {
    if (animation->jxl)
        return jxl_frames_decode(animation->jxl, animation->current);
    return animation->still->format == FORMAT_WEBP ? webp_frame(animation) : gif_frame(animation);
}
