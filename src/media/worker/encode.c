#include "media/worker/encode.h"

#include "media/worker/canvas.h"

#include <cgif.h>
#include <errno.h>
#include <libimagequant.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* A pixel that has moved less than this, summed over its channels, is left as it is. Haze nudges
 * nearly every pixel of every frame, and a GIF would otherwise store them all. */
#define UNNOTICED 10
#define DITHER 0.4F

static bool take_frame(struct job *job, struct image *frame, GError **error) {
    *frame = job->request.image;
    if (!attachments_map_image(&job->received, 0, frame))
        return refuse_as(error, ERROR_PASSING, "cannot take the frame: %s", g_strerror(errno));
    return true;
}

static cairo_status_t append(void *bytes, const unsigned char *data, unsigned length) {
    g_byte_array_append(bytes, data, length);
    return CAIRO_STATUS_SUCCESS;
}

/* Takes over `surface`. */
static cairo_surface_t *shrink(cairo_surface_t *surface, struct rect size, int width) {
    if (width <= 0 || width >= size.width)
        return surface;
    int height = (int)MAX(1, ((int64_t)size.height * width + (size.width / 2)) / size.width);
    cairo_surface_t *small = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    g_autoptr(cairo_t) cairo = cairo_create(small);
    cairo_scale(cairo, (double)width / size.width, (double)height / size.height);
    cairo_set_source_surface(cairo, surface, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_paint(cairo);
    cairo_surface_destroy(surface);
    return small;
}

bool png_make(struct job *job, GError **error) {
    const struct view *view = &job->request.picture.context.view;
    scoped_image frame = {0};
    scoped_image upright = {0};
    if (!take_frame(job, &frame, error))
        return false;
    struct rect size = view_turn(view, (struct rect){0, 0, frame.width, frame.height});
    if (!canvas_create(&upright, size.width, size.height, 4, 0, error))
        return false;
    canvas_turn(&frame, &upright, (360 - view->rotation) % 360);
    g_autoptr(GByteArray) png = g_byte_array_new();
    cairo_surface_t *surface = shrink(canvas_surface(&upright, CAIRO_FORMAT_RGB24), size,
                                      job->request.picture.context.region.width);
    cairo_status_t status = cairo_surface_write_to_png_stream(surface, append, png);
    cairo_surface_destroy(surface);
    if (status)
        return refuse(error, "%s", cairo_status_to_string(status));
    if (!attachments_add_bytes(&job->sent, png->data, png->len))
        return refuse_as(error, ERROR_PASSING, "%s", g_strerror(errno));
    return true;
}

static struct {
    CGIF *encoder;
    FILE *file;
    double fps;
    int frames;
    liq_color *stored; /* each pixel as it was when it was last stored */
} gif;

static int write_gif(void *context, const uint8_t *data, const size_t size) {
    return fwrite(data, 1, size, gif.file) == size ? 0 : -1;
}

static bool cannot_write(GError **error) {
    return refuse_as(error, error_kind_of_errno(errno), "cannot write the GIF: %s",
                     g_strerror(errno));
}

bool gif_begin(struct job *job, GError **error) {
    const struct image *size = &job->request.image;
    gif.file = fdopen(job->received.files[--job->received.file_count], "wb");
    gif.fps = job->request.fps;
    gif.stored = g_new0(liq_color, (size_t)size->width * size->height);
    CGIF_Config config = {.attrFlags = CGIF_ATTR_IS_ANIMATED | CGIF_ATTR_NO_GLOBAL_TABLE,
                          .width = (uint16_t)size->width,
                          .height = (uint16_t)size->height,
                          .pWriteFn = write_gif};
    gif.encoder = gif.file ? cgif_newgif(&config) : NULL;
    if (!gif.encoder)
        return cannot_write(error);
    return true;
}

/* The frame with what has not noticeably changed left transparent. */
static liq_color *changes_in(const struct image *frame) {
    liq_color *changes = g_new0(liq_color, (size_t)frame->width * frame->height);
    for (size_t i = 0; i < (size_t)frame->width * frame->height; i++) {
        const uint8_t *bgr = image_at(frame, (int)(i % frame->width), (int)(i / frame->width));
        liq_color *stored = &gif.stored[i];
        if (!stored->a ||
            abs(bgr[2] - stored->r) + abs(bgr[1] - stored->g) + abs(bgr[0] - stored->b) > UNNOTICED)
            changes[i] = *stored = (liq_color){bgr[2], bgr[1], bgr[0], 255};
    }
    return changes;
}

static bool add_indexed(const liq_palette *palette, uint8_t *indices, const liq_color *changes,
                        size_t count) {
    uint8_t colours[256][3] = {0};
    for (unsigned i = 0; i < palette->count; i++) {
        colours[i][0] = palette->entries[i].r;
        colours[i][1] = palette->entries[i].g;
        colours[i][2] = palette->entries[i].b;
    }
    uint8_t clear = (uint8_t)palette->count;
    for (size_t i = 0; i < count; i++)
        indices[i] = changes[i].a ? indices[i] : clear;
    /* Delays are in hundredths, so their rounding is carried from frame to frame. */
    long delay = lround((gif.frames + 1) * 100 / gif.fps) - lround(gif.frames * 100 / gif.fps);
    CGIF_FrameConfig config = {
        .pLocalPalette = colours[0],
        .pImageData = indices,
        .attrFlags =
            CGIF_FRAME_ATTR_USE_LOCAL_TABLE | (gif.frames > 0 ? CGIF_FRAME_ATTR_HAS_SET_TRANS : 0),
        .delay = (uint16_t)delay,
        .numLocalPaletteEntries = (uint16_t)(clear + 1),
        .transIndex = clear,
    };
    gif.frames++;
    return cgif_addframe(gif.encoder, &config) == CGIF_OK;
}

bool gif_add(struct job *job, GError **error) {
    scoped_image frame = {0};
    if (!take_frame(job, &frame, error))
        return false;
    size_t count = (size_t)frame.width * frame.height;
    liq_color *changes = changes_in(&frame);
    uint8_t *indices = g_malloc(count);
    liq_attr *settings = liq_attr_create();
    liq_set_max_colors(settings, 255);
    liq_image *image = liq_image_create_rgba(settings, changes, frame.width, frame.height, 0);
    liq_result *result = NULL;
    bool added = liq_image_quantize(image, settings, &result) == LIQ_OK &&
                 liq_set_dithering_level(result, DITHER) == LIQ_OK &&
                 liq_write_remapped_image(result, image, indices, count) == LIQ_OK &&
                 add_indexed(liq_get_palette(result), indices, changes, count);
    if (result)
        liq_result_destroy(result);
    liq_image_destroy(image);
    liq_attr_destroy(settings);
    g_free(indices);
    g_free(changes);
    if (!added)
        return cannot_write(error);
    return true;
}

bool gif_end(struct job *job, GError **error) {
    if (cgif_close(gif.encoder) != CGIF_OK || fclose(gif.file) != 0)
        return cannot_write(error);
    return true;
}
