/* Preloaded, it makes one file unreadable. $FAILING_READS is "CALL ERRNO OFFSET PATH", where CALL
 * is open, realpath, read or mmap. Reads and mapped pages fail from OFFSET on. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    const char *call, *path;
    int number;
    long offset;
} fault;

__attribute__((constructor)) static void read_fault(void) {
    fault.call = getenv("FAILING_READS");
    char *rest = fault.call ? strchr(fault.call, ' ') : NULL;
    if (!rest)
        return;
    fault.number = (int)strtol(rest, &rest, 10);
    fault.offset = strtol(rest, &rest, 10);
    fault.path = rest + 1;
}

static bool is_failing(const char *call) {
    return fault.path && strncmp(fault.call, call, strlen(call)) == 0;
}

static bool fails_by_name(const char *call, const char *path) {
    if (!is_failing(call) || strcmp(path, fault.path) != 0)
        return false;
    errno = fault.number;
    return true;
}

static bool fails_by_descriptor(const char *call, int fd) {
    struct stat given, failing;
    return is_failing(call) && fstat(fd, &given) == 0 && stat(fault.path, &failing) == 0 &&
           given.st_dev == failing.st_dev && given.st_ino == failing.st_ino;
}

int failing_openat(int folder, const char *path, int flags, mode_t mode) __asm__("openat64");
char *failing_realpath(const char *path, char *resolved) __asm__("realpath");
ssize_t failing_read(int fd, void *buffer, size_t size) __asm__("read");
void *failing_mmap(void *at, size_t size, int access, int flags, int fd,
                   off64_t offset) __asm__("mmap64");

int failing_openat(int folder, const char *path, int flags, mode_t mode) {
    if (fails_by_name("open", path))
        return -1;
    return (int)syscall(SYS_openat, folder, path, flags | O_LARGEFILE, mode);
}

char *failing_realpath(const char *path, char *resolved) {
    char *(*original)(const char *, char *) = dlsym(RTLD_NEXT, "realpath");
    return fails_by_name("realpath", path) ? NULL : original(path, resolved);
}

ssize_t failing_read(int fd, void *buffer, size_t size) {
    if (fails_by_descriptor("read", fd)) {
        off_t left = fault.offset - lseek(fd, 0, SEEK_CUR);
        errno = fault.number;
        if (left <= 0)
            return -1;
        size = (off_t)size < left ? size : (size_t)left;
    }
    return syscall(SYS_read, fd, buffer, size);
}

/* The pages of an empty file raise SIGBUS, as those of an unreadable one do. */
void *failing_mmap(void *at, size_t size, int access, int flags, int fd, off64_t offset) {
    void *(*original)(void *, size_t, int, int, int, off64_t) = dlsym(RTLD_NEXT, "mmap64");
    char *mapping = original(at, size, access, flags, fd, offset);
    if (mapping != MAP_FAILED && fails_by_descriptor("mmap", fd) && size > (size_t)fault.offset)
        original(mapping + fault.offset, size - fault.offset, access, flags | MAP_FIXED,
                 memfd_create("empty", 0), 0);
    return mapping;
}
