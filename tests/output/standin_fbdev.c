/* A 320x180 framebuffer in a plain file. Its quirks are `bits`, `pages`, `padding` and `pan_fails`.
 */
#include "output/standin.h"

#include <errno.h>
#include <linux/fb.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { WIDTH = 320, HEIGHT = 180 };

static int answer(int fd, unsigned long request, void *argument) {
    uint32_t bits = quirk(standin_device(fd), "bits"), pages = quirk(standin_device(fd), "pages");
    uint32_t pitch = (WIDTH * bits / 8) + quirk(standin_device(fd), "padding");
    struct fb_var_screeninfo *screen = argument;
    errno = EINVAL;
    switch (request) {
    case FBIOGET_VSCREENINFO:
        *screen = (struct fb_var_screeninfo){WIDTH,
                                             HEIGHT,
                                             WIDTH,
                                             HEIGHT * pages,
                                             .bits_per_pixel = bits,
                                             .red.offset = bits == 16 ? 11 : 16,
                                             .green.offset = bits == 16 ? 5 : 8};
        return 0;
    case FBIOGET_FSCREENINFO:
        *(struct fb_fix_screeninfo *)argument = (struct fb_fix_screeninfo){
            .smem_len = pitch * HEIGHT * pages, .ypanstep = pages > 1, .line_length = pitch};
        return ftruncate(fd, (off_t)pitch * HEIGHT * pages);
    case FBIOPUT_VSCREENINFO:
        standin_note("show %s %d %d %u %u 0 fb0\n", standin_device(fd), WIDTH, HEIGHT, pitch, bits);
        return screen->yres_virtual > HEIGHT * pages ? -1 : 0;
    case FBIOPAN_DISPLAY:
        if (screen->yoffset && quirk(standin_device(fd), "pan_fails"))
            return -1;
        standin_note("show %s %d %d %u %u %u fb0\n", standin_device(fd), WIDTH, HEIGHT, pitch, bits,
                     screen->yoffset);
        return 0;
    default:
        return 0;
    }
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
 */
int ioctl(int fd, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if ((request >> 8 & 0xff) == 'a' && standin_device(fd))
        return standin_answer_cec(standin_device(fd), request, argument);
    return request >> 8 == 'F' && standin_device(fd)
               ? answer(fd, request, argument)
               : (int)syscall(SYS_ioctl, fd, request, argument);
}
