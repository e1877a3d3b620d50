/* Gives the daemon a wall clock that a test can step without touching the machine's.
 *
 * $STEPPED_CLOCK/offset holds microseconds to add. A write to the FIFO $STEPPED_CLOCK/stepped
 * stands for the kernel's notice of a step. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

static const volatile int64_t *offset;
static int notices = -1;

static int open_part(const char *name) {
    g_autofree char *path = g_build_filename(g_getenv("STEPPED_CLOCK"), name, NULL);
    return open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

__attribute__((constructor)) static void start(void) {
    if (!g_str_equal(program_invocation_short_name, "swelter"))
        return;
    int fd = open_part("offset");
    offset = mmap(NULL, sizeof *offset, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
}

gint64 g_get_real_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return ((gint64)now.tv_sec * G_USEC_PER_SEC) + (now.tv_nsec / 1000) + (offset ? *offset : 0);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
int timerfd_create(int clock, int flags) {
    if (clock != CLOCK_REALTIME || !offset)
        return (int)syscall(SYS_timerfd_create, clock, flags);
    notices = open_part("stepped");
    return notices;
}

int timerfd_settime(int fd, int flags, const struct itimerspec *value, struct itimerspec *old) {
    return fd == notices ? 0 : (int)syscall(SYS_timerfd_settime, fd, flags, value, old);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
