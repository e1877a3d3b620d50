/* The kinds of device behind the backends. Destroying one removes its outputs. */
#pragma once

#include "output/display.h"

/* virtual.c: headless, or with `piped` also written to standard output. */
struct virtual_display;
struct virtual_display *virtual_create(int width, int height, bool piped, GError **error);
void virtual_start(struct virtual_display *virtual, const struct output_context *context);
void virtual_destroy(struct virtual_display *virtual);

/* pipe.c: writes a frame at every tick, changed or not, without ever holding up the caller. */
struct pipe;
struct pipe *pipe_create(struct mode mode, GError **error);
void pipe_update(struct pipe *pipe, const struct frame *frame, struct rect damage);
void pipe_destroy(struct pipe *pipe);

/* fbdev.c. The output is added before it returns. */
struct fbdev;
struct fbdev *fbdev_open(const char *path, const struct output_context *context, GError **error);
bool fbdev_is_present(const struct fbdev *fbdev);
void fbdev_destroy(struct fbdev *fbdev);
bool fbdev_describe(const char *path, FILE *stream);

/* console.c: keeps the text console's characters off the screen, and keystrokes out of it. */
struct console;
/* NULL if this process has no say over any console. */
struct console *console_take(void);
void console_release(struct console *console);

/* list.c: the paths that match, in order, or just `only` if that is not NULL. */
char **devices_matching(const char *pattern, const char *only);
#define CARD_PATTERN "/dev/dri/card*"
#define FRAMEBUFFER_PATTERN "/dev/fb[0-9]*"
