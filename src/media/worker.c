#include "base/log.h"
#include "build_config.h"
#include "media/call.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_SECONDS 30
#define MOST_COMPLAINT_BYTES 4096

struct worker {
    pid_t pid; /* 0 while there is no process */
    int socket;
    int complaints; /* its standard error, a pipe that drops what does not fit */
    int cancelled;  /* an eventfd */
};

static _Atomic uint64_t deaths;

uint64_t worker_death_count(void) {
    return deaths;
}

usec worker_time_limit(void) {
    const char *text = g_getenv("SWELTER_LOAD_SECONDS");
    gint64 seconds = DEFAULT_SECONDS;
    if (text)
        g_ascii_string_to_signed(text, 10, 1, 3600, &seconds, NULL);
    return seconds * USEC_PER_SEC;
}

struct worker *worker_create(void) {
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){0, -1, -1, eventfd(0, EFD_CLOEXEC)};
    return worker;
}

int worker_socket(const struct worker *worker) {
    return worker->socket;
}

void worker_cancel(struct worker *worker) {
    eventfd_write(worker->cancelled, 1);
}

static void *reap(void *pid) {
    waitpid(GPOINTER_TO_INT(pid), NULL, 0);
    return NULL;
}

/* A library says the same in every worker, so its words go through the log's guard on repeats. */
static void log_complaints(int complaints) {
    char text[MOST_COMPLAINT_BYTES + 1];
    ssize_t size = read(complaints, text, MOST_COMPLAINT_BYTES);
    text[MAX(size, 0)] = '\0';
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        log_warning("decoder: %s", line);
}

/* A process that is stuck on a dead network mount can take for ever to die. */
static void stop(struct worker *worker) {
    if (worker->pid) {
        pthread_t reaper;
        kill(worker->pid, SIGKILL);
        if (pthread_create(&reaper, NULL, reap, GINT_TO_POINTER(worker->pid)) == 0)
            pthread_detach(reaper);
        else
            reap(GINT_TO_POINTER(worker->pid));
    }
    if (worker->socket >= 0)
        close(worker->socket);
    if (worker->complaints >= 0) {
        log_complaints(worker->complaints);
        close(worker->complaints);
    }
    worker->pid = 0;
    worker->socket = worker->complaints = -1;
}

void worker_destroy(struct worker *worker) {
    if (!worker)
        return;
    stop(worker);
    close(worker->cancelled);
    g_free(worker);
}

char *worker_bury(struct worker *worker, bool timed_out) {
    siginfo_t end = {0};
    /* Its socket closes a moment before its status is known. */
    for (int tries = 0; !timed_out && end.si_pid == 0 && tries < 5; tries++) {
        if (waitid(P_PID, (id_t)worker->pid, &end, WEXITED | WNOHANG | WNOWAIT) < 0 || !end.si_pid)
            g_usleep(2000);
    }
    stop(worker);
    deaths++;
    if (timed_out)
        return g_strdup_printf("not decoded within the limit of %g s",
                               usec_to_seconds(worker_time_limit()));
    if (end.si_pid && end.si_code != CLD_EXITED)
        return g_strdup_printf("the decoder crashed or ran out of memory (%s)",
                               g_strsignal(end.si_status));
    return g_strdup("the decoder crashed or ran out of memory");
}

/* A program in the build tree uses the worker that was built with it. */
static char *program_path(void) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "/");
    g_autofree char *built =
        g_build_filename(folder, "../../src/media/worker/swelter-worker", NULL);
    return access(built, X_OK) == 0 ? g_steal_pointer(&built)
                                    : g_strdup(SWELTER_WORKER_DIR "/swelter-worker");
}

static int spawn(pid_t *pid, char *path, int socket, int complaints) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, WORKER_SOCKET);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, WORKER_SOCKET + 1);
    /* Its own process group keeps a terminal's Ctrl-C from looking like a crash. */
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    int failure = posix_spawn(pid, path, &actions, &attributes, (char *[]){path, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool start(struct worker *worker, GError **error) {
    g_autofree char *path = program_path();
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return refuse(error, "cannot start %s: %s", path, g_strerror(errno));
    worker->socket = ends[0];
    int complaints[2];
    int failure = pipe2(complaints, O_CLOEXEC | O_NONBLOCK) < 0 ? errno : 0;
    if (!failure) {
        worker->complaints = complaints[0];
        failure = spawn(&worker->pid, path, ends[1], complaints[1]);
        close(complaints[1]);
    }
    close(ends[1]);
    if (failure) {
        worker->pid = 0;
        stop(worker);
    }
    return !failure || refuse(error, "cannot start %s: %s", path, g_strerror(failure));
}

/* A warm worker may have been killed while it had nothing to do, which is no file's fault. */
static bool ensure_running(struct worker *worker, GError **error) {
    if (worker->pid && poll(&(struct pollfd){.fd = worker->socket}, 1, 0) > 0)
        g_free(worker_bury(worker, false));
    return worker->pid || start(worker, error);
}

bool worker_call(struct worker *worker, struct worker *owner, struct call *call, GError **error) {
    struct pollfd waits[] = {{owner->cancelled, POLLIN, 0}, {-1, POLLIN, 0}};
    if (poll(waits, 1, 0) > 0)
        return refuse(error, "cancelled");
    if (!ensure_running(worker, error))
        return false;
    if (!message_send(worker->socket, &call->request, sizeof call->request, &call->sent) &&
        errno != EPIPE && errno != ECONNRESET)
        return refuse(error, "cannot reach the decoder: %s", g_strerror(errno));
    waits[1].fd = worker->socket;
    long ready = TEMP_FAILURE_RETRY(poll(waits, 2, (int)(worker_time_limit() / USEC_PER_MSEC)));
    if (waits[0].revents) {
        stop(worker);
        return refuse(error, "cancelled");
    }
    if (ready <= 0 ||
        !message_receive(worker->socket, &call->answer, sizeof call->answer, &call->received)) {
        g_autofree char *why = worker_bury(worker, ready == 0);
        return refuse(error, "%s", why);
    }
    const char *refusal = attachments_text(&call->received, TEXT_ERROR);
    return !refusal || refuse(error, "%.1000s", refusal);
}
