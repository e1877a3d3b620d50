/* librsvg leaves out a linked file that it cannot read, FFmpeg and libvips take a failed read for
 * the end of the file, and none of them says so. This program therefore exports its own versions of
 * the C library's functions that they read with, which note each failure. */
#include "media/worker/read_faults.h"

#include "media/message.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int first_fault;

static void leave_unreadable(int number) {
    _exit(WORKER_EXIT_UNREADABLE);
}

static void note(int number) {
    /* These are ordinary answers, as from an empty pipe or a file that is not ours to read. */
    if (number == EINTR || number == EAGAIN || number == ESPIPE || number == EBADF ||
        number == EACCES || number == EPERM || error_kind_of_errno(number) != ERROR_PASSING)
        return;
    int none = 0;
    atomic_compare_exchange_strong(&first_fault, &none, number);
    /* Some decoders crash on a failed read, as libheif does. The process is not used again. */
    (void)signal(SIGABRT, leave_unreadable);
    (void)signal(SIGSEGV, leave_unreadable);
}

/* Looked up on demand, since a library's constructor may call before `main` does. */
static void *original(void *_Atomic *cache, const char *name) {
    if (!*cache)
        *cache = dlsym(RTLD_NEXT, name);
    return *cache;
}

/* The symbols are named apart from the functions, since the headers rename and wrap these. */
int watched_open(const char *path, int flags, ...) __asm__("open");
int watched_open64(const char *path, int flags, ...) __asm__("open64")
    __attribute__((alias("open")));
ssize_t watched_read(int fd, void *buffer, size_t size) __asm__("read");
off64_t watched_lseek64(int fd, off64_t offset, int whence) __asm__("lseek64");
char *watched_realpath(const char *path, char *resolved) __asm__("realpath");

int watched_open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    int fd = openat(AT_FDCWD, path, flags, creates ? va_arg(rest, mode_t) : 0);
    va_end(rest);
    if (fd < 0 && (flags & O_ACCMODE) == O_RDONLY)
        note(errno);
    return fd;
}

/* A read stops short of a page that fails, and libtiff takes that for the end without asking again.
 * So a file, which unlike a pipe has a position, is read on until it ends or fails. */
ssize_t watched_read(int fd, void *buffer, size_t size) {
    static void *_Atomic cache;
    ssize_t (*read_some)(int, void *, size_t) = original(&cache, "read");
    ssize_t result = 0;
    size_t done = 0;
    do {
        result = read_some(fd, (char *)buffer + done, size - done);
        done += (size_t)MAX(result, 0);
    } while (result > 0 && done < size && lseek(fd, 0, SEEK_CUR) > 0);
    if (result < 0)
        note(errno);
    return done > 0 ? (ssize_t)done : result;
}

off64_t watched_lseek64(int fd, off64_t offset, int whence) {
    static void *_Atomic cache;
    off64_t (*seek)(int, off64_t, int) = original(&cache, "lseek64");
    off64_t result = seek(fd, offset, whence);
    if (result < 0)
        note(errno);
    return result;
}

char *watched_realpath(const char *path, char *resolved) {
    static void *_Atomic cache;
    char *(*resolve)(const char *, char *) = original(&cache, "realpath");
    char *result = resolve(path, resolved);
    if (!result)
        note(errno);
    return result;
}

/* A misaligned access is a plain crash, and happens again once the handler has been reset. */
static void handle_bus_error(int number, siginfo_t *info, void *context) {
    if (info->si_code != BUS_ADRALN)
        leave_unreadable(number);
    (void)signal(SIGBUS, SIG_DFL);
}

void read_faults_init(void) {
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = handle_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
}

void read_faults_clear(void) {
    first_fault = 0;
}

bool read_faults_check(bool succeeded, GError **error) {
    int number = first_fault;
    if (!number)
        return succeeded;
    g_clear_error(error);
    return refuse_as(error, ERROR_PASSING, "%s", g_strerror(number));
}
