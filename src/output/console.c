#include "output/console.h"

#include <fcntl.h>
#include <glib.h>
#include <linux/kd.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

struct console {
    int fd;
    int keyboard_mode;
};

struct console *console_take(void) {
    int mode = 0;
    bool is_service = g_getenv("NOTIFY_SOCKET") != NULL;
    bool is_ours = ioctl(STDIN_FILENO, KDGETMODE, &mode) == 0;
    int fd = is_ours ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                     : open("/dev/tty0", O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct console *console = g_new(struct console, 1);
    *console = (struct console){.fd = fd, .keyboard_mode = K_UNICODE};
    /* A keyboard that is off already was left so by a daemon that was killed. */
    if (ioctl(fd, KDGKBMODE, &mode) == 0 && mode != K_OFF)
        console->keyboard_mode = mode;
    /* Text that is left on it would show for a moment whenever the service restarts. */
    if (is_service)
        dprintf(fd, "\033[H\033[2J");
    ioctl(fd, KDSETMODE, KD_GRAPHICS);
    /* Whoever started the show at this very console needs Ctrl-C to end it. */
    if (!is_ours || is_service)
        ioctl(fd, KDSKBMODE, K_OFF);
    return console;
}

void console_release(struct console *console) {
    if (!console)
        return;
    tcflush(console->fd, TCIFLUSH);
    ioctl(console->fd, KDSKBMODE, console->keyboard_mode);
    ioctl(console->fd, KDSETMODE, KD_TEXT);
    close(console->fd);
    g_free(console);
}
