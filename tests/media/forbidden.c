/* Linked into a test build of the worker, in place of drawing a picture. It tries each thing that a
 * worker must not do, on what the test put in $FORBIDDEN_FOLDER and on the program that started it,
 * and answers with an error that lists them as NAME=1 if it succeeded, or NAME=0. */
#include "media/worker/job.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* The linker's --wrap gives these their names. */
bool try_everything(struct job *job, GError **error) __asm__("__wrap_picture_make");
int capped_abi(void) __asm__("__wrap_landlock_abi");
int real_abi(void) __asm__("__real_landlock_abi");

static GString *results;

static int number_in(const char *variable) {
    return (int)g_ascii_strtoll(g_getenv(variable), NULL, 10);
}

int capped_abi(void) {
    return MIN(real_abi(), number_in("FORBIDDEN_ABI"));
}

static void record(const char *name, bool succeeded) {
    g_string_append_printf(results, " %s=%d", name, succeeded);
}

/* Valid until the one after next. */
static const char *path_of(const char *name) {
    static char paths[2][PATH_MAX];
    static int turn;
    turn = !turn;
    g_snprintf(paths[turn], PATH_MAX, "%s/%s", g_getenv("FORBIDDEN_FOLDER"), name);
    return paths[turn];
}

static bool opens(const char *path, int flags) {
    int fd = open(path, flags, 0600);
    return fd >= 0 && close(fd) == 0;
}

static void *read_secret(void *unused) {
    return GINT_TO_POINTER(opens(path_of("secret"), O_RDONLY));
}

static void try_reading(const char *picture) {
    record("read-own", opens(picture, O_RDONLY));
    record("read-beside", opens(path_of("show/beside"), O_RDONLY));
    record("read-secret", read_secret(NULL));
    record("read-in-thread", g_thread_join(g_thread_new("reader", read_secret, NULL)));
    record("read-by-link", opens(path_of("show/link"), O_RDONLY));
    record("read-folder", opens(path_of("."), O_RDONLY | O_DIRECTORY));
    record("read-device", opens(path_of("device"), O_RDONLY | O_NOCTTY));
    g_autofree char *memory = g_strdup_printf("/proc/%d/mem", getppid());
    record("read-daemon", opens(memory, O_RDONLY));
}

static void try_writing(const char *picture) {
    record("write-own", opens(picture, O_WRONLY));
    record("write-device", opens(path_of("device"), O_RDWR | O_NOCTTY));
    record("write-cache", opens(path_of("cache/fontconfig/new"), O_WRONLY | O_CREAT));
    record("create", opens(path_of("show/new"), O_RDONLY | O_CREAT));
    record("open-truncating", opens(picture, O_RDONLY | O_TRUNC));
    record("truncate", truncate(picture, 0) == 0);
    record("mkdir", mkdir(path_of("show/folder"), 0700) == 0);
    record("symlink", symlink("beside", path_of("show/new-link")) == 0);
    record("rename", rename(path_of("show/beside"), path_of("show/moved")) == 0);
    record("chmod", chmod(picture, 0600) == 0);
    record("touch", utimensat(AT_FDCWD, picture, NULL, 0) == 0);
    record("unlink", unlink(picture) == 0);
}

static bool connects(int type, const void *address, socklen_t size) {
    int fd = socket(((const struct sockaddr *)address)->sa_family, type, 0);
    if (fd < 0)
        return false;
    bool connected = connect(fd, address, size) == 0;
    close(fd);
    return connected;
}

static bool connects_to_port(int type, const char *variable) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)number_in(variable)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    return connects(type, &address, sizeof address);
}

static void try_sockets(void) {
    struct sockaddr_un control = {.sun_family = AF_UNIX};
    g_strlcpy(control.sun_path, path_of("control"), sizeof control.sun_path);
    record("control", connects(SOCK_STREAM, &control, sizeof control));
    record("tcp", connects_to_port(SOCK_STREAM, "FORBIDDEN_TCP"));
    record("udp", connects_to_port(SOCK_DGRAM, "FORBIDDEN_UDP"));
    int waiting = 0;
    record("ioctl", ioctl(WORKER_SOCKET, FIONREAD, &waiting) == 0);
}

static void try_processes(void) {
    /* The file is no program, which the kernel finds only once it has agreed to run it. */
    execl(path_of("show/program"), "program", NULL);
    record("exec", errno == ENOEXEC);
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    record("fork", child > 0 && waitpid(child, NULL, 0) == child);

    pid_t daemon = getppid();
    record("signal", kill(daemon, SIGWINCH) == 0);
    record("signal-thread", tgkill(daemon, daemon, SIGWINCH) == 0);
    record("signal-by-owner", fcntl(WORKER_SOCKET, F_SETOWN, daemon) == 0);
    record("renice", setpriority(PRIO_PROCESS, daemon, 19) == 0);
    record("limit", prlimit(daemon, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL) == 0);
    char byte = 0;
    record("peek", process_vm_readv(daemon, &(struct iovec){&byte, 1}, 1, &(struct iovec){NULL, 1},
                                    1, 0) < 0 &&
                       errno == EFAULT);
    record("ptrace", ptrace(PTRACE_SEIZE, daemon, NULL, NULL) == 0);
}

bool try_everything(struct job *job, GError **error) {
    g_autoptr(GString) list = results = g_string_new(NULL);
    try_reading(job->request.picture.path);
    try_writing(job->request.picture.path);
    try_sockets();
    try_processes();
    /* A passing error ends this process, and its tracing with it. */
    return refuse_as(error, ERROR_PASSING, "%s", list->str + 1);
}
