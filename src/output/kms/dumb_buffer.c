#include "output/kms/dumb_buffer.h"

#include <drm_fourcc.h>
#include <sys/mman.h>

static const struct format {
    uint32_t fourcc, bits;
    enum pixel_format format;
} formats[] = {
    {DRM_FORMAT_XRGB8888, 32, PIXEL_XRGB8888}, {DRM_FORMAT_XBGR8888, 32, PIXEL_XBGR8888},
    {DRM_FORMAT_ARGB8888, 32, PIXEL_ARGB8888}, {DRM_FORMAT_RGB888, 24, PIXEL_RGB888},
    {DRM_FORMAT_BGR888, 24, PIXEL_BGR888},     {DRM_FORMAT_RGB565, 16, PIXEL_RGB565},
    {DRM_FORMAT_BGR565, 16, PIXEL_BGR565},
};

/* A driver that prefers 16 bits has a 16-bit panel, and would cut 32 down without dithering. */
static const struct format *choose_format(int fd, const drmModePlane *plane) {
    uint64_t depth = 0;
    drmGetCap(fd, DRM_CAP_DUMB_PREFERRED_DEPTH, &depth);
    const struct format *best = NULL;
    for (const struct format *format = formats; format < formats + G_N_ELEMENTS(formats);
         format++) {
        for (uint32_t i = 0; plane && i < plane->count_formats; i++) {
            if (plane->formats[i] == format->fourcc &&
                (!best || (depth == 16 && format->bits == 16 && best->bits > 16)))
                best = format;
        }
    }
    return best ? best : formats;
}

bool dumb_buffer_init(struct dumb_buffer *buffer, int fd, const drmModePlane *plane,
                      const drmModeModeInfo *mode) {
    const struct format *format = choose_format(fd, plane);
    uint32_t width = mode->hdisplay, height = mode->vdisplay, pitch = 0;
    uint64_t offset = 0;
    *buffer = (struct dumb_buffer){0};
    if (drmModeCreateDumbBuffer(fd, width, height, format->bits, 0, &buffer->handle, &pitch,
                                &buffer->size) < 0 ||
        drmModeAddFB2(fd, width, height, format->fourcc, (uint32_t[4]){buffer->handle},
                      (uint32_t[4]){pitch}, (uint32_t[4]){0}, &buffer->framebuffer, 0) < 0 ||
        drmModeMapDumbBuffer(fd, buffer->handle, &offset) < 0)
        return false;
    void *pixels =
        mmap(NULL, (size_t)buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    if (pixels == MAP_FAILED)
        return false;
    buffer->frame = (struct frame){.pixels = pixels,
                                   .width = (int)width,
                                   .height = (int)height,
                                   .stride = (ptrdiff_t)pitch,
                                   .format = format->format};
    return true;
}

void dumb_buffer_finish(const struct dumb_buffer *buffer, int fd) {
    if (buffer->frame.pixels)
        munmap(buffer->frame.pixels, (size_t)buffer->size);
    if (buffer->framebuffer)
        drmModeRmFB(fd, buffer->framebuffer);
    if (buffer->handle)
        drmModeDestroyDumbBuffer(fd, buffer->handle);
}
