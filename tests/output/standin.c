/* Points the daemon at the stand-in devices, and keeps it from the machine's own. */
#include "output/standin.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libudev.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *standin_path(const char *name) {
    return g_build_filename(g_getenv("STANDIN"), name, NULL);
}

const char *standin_device(int fd) {
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autofree char *path = g_file_read_link(link, NULL);
    return path && g_str_has_prefix(path, g_getenv("STANDIN"))
               ? g_intern_string(strrchr(path, '/') + 1)
               : NULL;
}

char *quirk_text(int fd, const char *name) {
    g_autofree char *path =
        g_strdup_printf("%s/quirks/%s.ini", g_getenv("STANDIN"), standin_device(fd));
    g_autoptr(GKeyFile) quirks = g_key_file_new();
    g_key_file_load_from_file(quirks, path, 0, NULL);
    char *text = g_key_file_get_value(quirks, "quirks", name, NULL);
    return text ? text : g_strdup("");
}

int quirk(int fd, const char *name) {
    g_autofree char *text = quirk_text(fd, name);
    return (int)g_ascii_strtoll(text, NULL, 10);
}

void standin_note(const char *format, ...) {
    g_autofree char *path = standin_path("events");
    int fd = openat(AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT, 0644);
    va_list arguments;
    va_start(arguments, format);
    vdprintf(fd, format, arguments);
    va_end(arguments);
    close(fd);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found) {
    __typeof__(glob) *real = dlsym(RTLD_NEXT, "glob64");
    g_autofree char *ours =
        g_str_has_prefix(pattern, "/dev/") ? standin_path(strrchr(pattern, '/')) : NULL;
    return real(ours ? ours : pattern, flags, on_error, found);
}

int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    errno = EACCES;
    return g_str_has_prefix(path, "/dev/tty") ? -1 : openat(AT_FDCWD, path, flags, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

int udev_monitor_enable_receiving(struct udev_monitor *udev_monitor) {
    return 0;
}

int udev_monitor_get_fd(struct udev_monitor *udev_monitor) {
    static int fd;
    g_autofree char *path = standin_path("udev");
    return fd = fd ? fd : open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

struct udev_device *udev_monitor_receive_device(struct udev_monitor *udev_monitor) {
    char events[64];
    while (read(udev_monitor_get_fd(udev_monitor), events, sizeof events) > 0)
        continue;
    return NULL;
}
