#include "output/fbdev.h"

#include "base/log.h"
#include "base/problem.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fb.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define USUAL_REFRESH 60

struct fbdev {
    struct display display;
    int fd;
    struct fb_var_screeninfo saved, screen;
    struct fb_fix_screeninfo fixed;
    uint8_t *memory;
};

static bool read_info(struct fbdev *fbdev) {
    return ioctl(fbdev->fd, FBIOGET_VSCREENINFO, &fbdev->screen) == 0 &&
           ioctl(fbdev->fd, FBIOGET_FSCREENINFO, &fbdev->fixed) == 0;
}

static bool pan_to(struct fbdev *fbdev, int page) {
    fbdev->screen.xoffset = 0;
    fbdev->screen.yoffset = (uint32_t)page * fbdev->screen.yres;
    return ioctl(fbdev->fd, FBIOPAN_DISPLAY, &fbdev->screen) == 0;
}

static enum presented present(struct display *display, int buffer, struct rect damage) {
    if (display->buffer_count == 1 || pan_to((struct fbdev *)display, buffer))
        return PRESENT_SHOWN;
    log_warning("%s: cannot pan (%s); drawing on one page", display->output.name,
                g_strerror(errno));
    display->buffers[0] = display->buffers[1 - buffer];
    display->buffer_count = 1;
    display->back = 0;
    return PRESENT_FAILED;
}

static void set_power(struct display *display, bool on) {
    struct fbdev *fbdev = (struct fbdev *)display;
    /* Many small panels accept the request and stay lit. */
    if (!on)
        memset(fbdev->memory, 0, fbdev->fixed.smem_len);
    ioctl(fbdev->fd, FBIOBLANK, on ? FB_BLANK_UNBLANK : FB_BLANK_POWERDOWN);
}

static bool find_format(const struct fb_var_screeninfo *screen, enum pixel_format *format) {
    static const struct {
        uint32_t bits, red, green, blue;
        enum pixel_format format;
    } layouts[] = {
        {32, 16, 8, 0, PIXEL_XRGB8888}, {32, 0, 8, 16, PIXEL_XBGR8888},
        {24, 16, 8, 0, PIXEL_RGB888},   {24, 0, 8, 16, PIXEL_BGR888},
        {16, 11, 5, 0, PIXEL_RGB565},   {16, 0, 5, 11, PIXEL_BGR565},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        if (screen->bits_per_pixel == layouts[i].bits && screen->red.offset == layouts[i].red &&
            screen->green.offset == layouts[i].green && screen->blue.offset == layouts[i].blue) {
            bool has_alpha = layouts[i].format == PIXEL_XRGB8888 && screen->transp.length > 0;
            *format = has_alpha ? PIXEL_ARGB8888 : layouts[i].format;
            return true;
        }
    }
    return false;
}

static struct mode mode_of(const struct fb_var_screeninfo *screen) {
    double picoseconds =
        (double)screen->pixclock *
        (screen->xres + screen->left_margin + screen->right_margin + screen->hsync_len) *
        (screen->yres + screen->upper_margin + screen->lower_margin + screen->vsync_len);
    double refresh = picoseconds > 0 ? 1e12 / picoseconds : 0;
    return (struct mode){(int)screen->xres, (int)screen->yres,
                         refresh >= 20 && refresh <= 150 ? refresh : USUAL_REFRESH};
}

/* Asks for a second page. Forcing the request also lights a display that DRM had turned off. */
static void activate(struct fbdev *fbdev) {
    struct fb_var_screeninfo wanted = fbdev->saved;
    wanted.activate = FB_ACTIVATE_NOW | FB_ACTIVATE_FORCE;
    wanted.xoffset = wanted.yoffset = 0;
    struct fb_var_screeninfo doubled = wanted;
    doubled.yres_virtual = MAX(wanted.yres_virtual, 2 * wanted.yres);
    if (ioctl(fbdev->fd, FBIOPUT_VSCREENINFO, &doubled) < 0)
        ioctl(fbdev->fd, FBIOPUT_VSCREENINFO, &wanted);
    ioctl(fbdev->fd, FBIOBLANK, FB_BLANK_UNBLANK);
}

static bool set_up(struct fbdev *fbdev, const char *path, GError **error) {
    const struct fb_var_screeninfo *screen = &fbdev->screen;
    enum pixel_format format = 0;
    if (fbdev->fd < 0 || !read_info(fbdev))
        return refuse(error, "cannot open %s: %s", path, g_strerror(errno));
    fbdev->saved = fbdev->screen;
    activate(fbdev);
    if (!read_info(fbdev) || !find_format(screen, &format))
        return refuse(error, "%s has %u-bit pixels of a layout that is not supported", path,
                      screen->bits_per_pixel);
    size_t page = (size_t)fbdev->fixed.line_length * screen->yres;
    void *memory =
        mmap(NULL, fbdev->fixed.smem_len, PROT_READ | PROT_WRITE, MAP_SHARED, fbdev->fd, 0);
    fbdev->memory = memory == MAP_FAILED ? NULL : memory;
    if (!fbdev->memory || page == 0 || page > fbdev->fixed.smem_len)
        return refuse(error, "cannot map the memory of %s", path);

    struct display *display = &fbdev->display;
    bool pans = screen->yres_virtual >= 2 * screen->yres && 2 * page <= fbdev->fixed.smem_len &&
                fbdev->fixed.ypanstep > 0 && pan_to(fbdev, 0);
    display->output.mode = mode_of(screen);
    display->buffer_count = pans ? 2 : 1;
    display->back = display->buffer_count - 1;
    for (int i = 0; i < display->buffer_count; i++)
        display->buffers[i] = (struct frame){fbdev->memory + ((size_t)i * page),
                                             (int)screen->xres,
                                             (int)screen->yres,
                                             (ptrdiff_t)fbdev->fixed.line_length,
                                             format,
                                             0};
    return true;
}

struct fbdev *fbdev_open(const char *path, const struct output_context *context, GError **error) {
    static const struct display_calls calls = {.present = present, .set_power = set_power};
    struct fbdev *fbdev = g_new0(struct fbdev, 1);
    fbdev->fd = open(path, O_RDWR | O_CLOEXEC);
    if (!set_up(fbdev, path, error)) {
        fbdev_destroy(fbdev);
        return NULL;
    }
    fbdev->display.output.name = g_path_get_basename(path);
    display_add(&fbdev->display, &calls, context);
    return fbdev;
}

bool fbdev_is_present(const struct fbdev *fbdev) {
    struct fb_var_screeninfo now;
    return ioctl(fbdev->fd, FBIOGET_VSCREENINFO, &now) == 0 && now.xres == fbdev->screen.xres &&
           now.yres == fbdev->screen.yres && now.bits_per_pixel == fbdev->screen.bits_per_pixel;
}

void fbdev_destroy(struct fbdev *fbdev) {
    if (!fbdev)
        return;
    if (fbdev->display.output.name)
        display_remove(&fbdev->display);
    if (fbdev->memory)
        munmap(fbdev->memory, fbdev->fixed.smem_len);
    if (fbdev->saved.xres) {
        ioctl(fbdev->fd, FBIOPUT_VSCREENINFO, &fbdev->saved);
        ioctl(fbdev->fd, FBIOBLANK, FB_BLANK_UNBLANK);
    }
    if (fbdev->fd >= 0)
        close(fbdev->fd);
    g_free(fbdev);
}

bool fbdev_describe(const char *path, FILE *stream) {
    struct fbdev fbdev = {.fd = open(path, O_RDONLY | O_CLOEXEC)};
    bool readable = fbdev.fd >= 0 && read_info(&fbdev);
    if (readable)
        (void)fprintf(stream, "%s (%.16s): %ux%u, %u bits\n", path, fbdev.fixed.id,
                      fbdev.screen.xres, fbdev.screen.yres, fbdev.screen.bits_per_pixel);
    else
        (void)fprintf(stream, "%s: %s\n", path, g_strerror(errno));
    if (fbdev.fd >= 0)
        close(fbdev.fd);
    return readable;
}
