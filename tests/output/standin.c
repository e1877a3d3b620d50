/* Points the daemon at the stand-in devices, and keeps it from the machine's own. */
#include "output/standin.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libudev.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* 32-bit systems give the offset in units, so that it fits a register. */
#ifdef SYS_mmap2
#define MMAP_CALL SYS_mmap2
#define MMAP_OFFSET_UNIT 4096
#else
#define MMAP_CALL SYS_mmap
#define MMAP_OFFSET_UNIT 1
#endif

static bool is_daemon(void) {
    return strcmp(program_invocation_short_name, "swelter") == 0 && g_getenv("STANDIN");
}

char *standin_path(const char *name) {
    return g_build_filename(g_getenv("STANDIN"), name, NULL);
}

const char *standin_device(int fd) {
    if (fd < 0 || !is_daemon())
        return NULL;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autofree char *path = g_file_read_link(link, NULL);
    return path && g_str_has_prefix(path, g_getenv("STANDIN"))
               ? g_intern_string(strrchr(path, '/') + 1)
               : NULL;
}

char *quirk_text(const char *device, const char *name) {
    g_autofree char *path = g_strdup_printf("%s/quirks/%s.ini", g_getenv("STANDIN"), device);
    g_autoptr(GKeyFile) quirks = g_key_file_new();
    g_key_file_load_from_file(quirks, path, 0, NULL);
    char *text = g_key_file_get_value(quirks, "quirks", name, NULL);
    return text ? text : g_strdup("");
}

int quirk(const char *device, const char *name) {
    g_autofree char *text = quirk_text(device, name);
    return (int)g_ascii_strtoll(text, NULL, 10);
}

void standin_note(const char *format, ...) {
    /* It stays open, for the tests that leave the daemon without descriptors. */
    static int fd;
    g_autofree char *path = standin_path("events");
    if (!fd)
        fd = openat(AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    va_list arguments;
    va_start(arguments, format);
    vdprintf(fd, format, arguments);
    va_end(arguments);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found) {
    __typeof__(glob) *real = dlsym(RTLD_NEXT, "glob64");
    g_autofree char *ours = is_daemon() && g_str_has_prefix(pattern, "/dev/")
                                ? standin_path(strrchr(pattern, '/'))
                                : NULL;
    return real(ours ? ours : pattern, flags, on_error, found);
}

int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, int) : 0;
    va_end(arguments);
    if (!is_daemon() || !g_str_has_prefix(path, "/dev/tty"))
        return openat(AT_FDCWD, path, flags, mode);
    errno = EACCES;
    return -1;
}

static void *map_buffer(void *address, size_t size, int protection, int flags, off_t offset) {
    g_autofree char *path =
        g_strdup_printf("%s/buffer%d", g_getenv("STANDIN"), (int)(offset / BUFFER_OFFSET_STEP));
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (file < 0)
        return MAP_FAILED;
    void *memory = ftruncate(file, (off_t)size) == 0
                       ? mmap(address, size, protection, flags, file, 0)
                       : MAP_FAILED;
    close(file);
    return memory;
}

static bool is_write_sealed(int fd) {
    int seals = fcntl(fd, F_GET_SEALS);
    return seals > 0 && seals & F_SEAL_WRITE;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    const char *device = offset ? standin_device(fd) : NULL;
    if (device && g_str_has_prefix(device, "card"))
        return map_buffer(address, size, protection, flags, offset);
    /* As the oldest kernel that is supported does, even for a mapping that is only read. */
    if (flags & MAP_SHARED && fd >= 0 && is_daemon() && is_write_sealed(fd) &&
        quirk("kernel", "old")) {
        errno = EPERM;
        return MAP_FAILED;
    }
    return (void *)syscall(MMAP_CALL, address, size, protection, flags, fd,
                           (long)(offset / MMAP_OFFSET_UNIT));
}

int poll(struct pollfd *files, nfds_t count, int timeout) {
    for (nfds_t i = 0; timeout != 0 && is_daemon() && gettid() == getpid() && i < count; i++) {
        const char *device = standin_device(files[i].fd);
        if (device && g_str_has_prefix(device, "card"))
            standin_note("misuse: the event loop waits for a flip\n");
    }
    struct timespec span = {.tv_sec = timeout / 1000, .tv_nsec = timeout % 1000 * 1000000L};
    return ppoll(files, count, timeout < 0 ? NULL : &span, NULL);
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
