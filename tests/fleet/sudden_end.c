/* Preloaded into an agent. Its updates list their calls of fsync and rename in $DISK_CALLS, and one
 * that is about to rename something to $END_BEFORE is killed, together with the agent. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int watched_fsync(int file) __asm__("fsync");
int watched_rename(const char *from, const char *to) __asm__("rename");

static bool is_update(void) {
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    return strcmp(name, "update-box") == 0;
}

static void note(const char *call, const char *path) {
    const char *list = getenv("DISK_CALLS");
    int file = list && is_update() ? open(list, O_WRONLY | O_CREAT | O_APPEND, 0644) : -1;
    if (file < 0)
        return;
    dprintf(file, "%s %s\n", call, path);
    close(file);
}

int watched_fsync(int file) {
    char link[64], path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) > 0)
        note("fsync", path);
    return (int)syscall(SYS_fsync, file);
}

int watched_rename(const char *from, const char *to) {
    const char *name = getenv("END_BEFORE"), *slash = strrchr(to, '/');
    if (name && slash && is_update() && strcmp(slash + 1, name) == 0) {
        kill(getppid(), SIGKILL);
        (void)raise(SIGKILL);
    }
    note("rename", to);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
