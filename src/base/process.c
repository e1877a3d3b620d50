#include "base/process.h"

#include "base/log.h"
#include "base/problem.h"
#include "build_config.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_SECONDS 30
#define MAX_STDERR_BYTES 4096
/* Longer than a healthy process takes to die, or waits for a disk. */
#define STUCK_AFTER (200 * USEC_PER_MSEC)

struct process {
    pid_t pid;
    int socket;
    int stderr_pipe; /* it drops what does not fit */
    struct process_end end;

    /* Under `lock`. */
    struct process_label label;
    bool expecting, killed;
    usec cpu_time;
    usec active_at; /* when it was last seen to run, or was killed */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GSList *processes; /* until they are both destroyed and dead */

usec process_time_limit(void) {
    const char *text = g_getenv("SWELTER_LOAD_SECONDS");
    gint64 seconds = DEFAULT_SECONDS;
    if (text)
        g_ascii_string_to_signed(text, 10, 1, 3600, &seconds, NULL);
    return seconds * USEC_PER_SEC;
}

char *process_program_path(const char *folder, const char *name) {
    const char *build = g_getenv("SWELTER_BUILD");
    if (build && *build)
        return g_build_filename(build, "src", folder, name, NULL);
    return g_build_filename(SWELTER_WORKER_DIR, name, NULL);
}

bool process_is_installed(const char *folder, const char *name) {
    g_autofree char *path = process_program_path(folder, name);
    return access(path, F_OK) == 0;
}

static int spawn(pid_t *pid, char *path, int socket, int stderr_pipe, int extra_file) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    /* By way of the standard streams, as the files may already have the numbers meant for them. */
    posix_spawn_file_actions_adddup2(&actions, stderr_pipe, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    if (extra_file >= 0)
        posix_spawn_file_actions_adddup2(&actions, extra_file, PROCESS_EXTRA_FILE);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, PROCESS_SOCKET);
    posix_spawn_file_actions_addclosefrom_np(&actions, PROCESS_EXTRA_FILE + (extra_file >= 0));
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO);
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

/* Returns an errno value. */
static int launch(struct process *process, char *path, int extra_file) {
    int sockets[2], pipe_ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) < 0)
        return errno;
    int failure = pipe2(pipe_ends, O_CLOEXEC | O_NONBLOCK) < 0 ? errno : 0;
    if (!failure) {
        failure = spawn(&process->pid, path, sockets[1], pipe_ends[1], extra_file);
        process->stderr_pipe = pipe_ends[0];
        close(pipe_ends[1]);
        if (failure)
            close(pipe_ends[0]);
    }
    process->socket = sockets[0];
    close(sockets[1]);
    if (failure)
        close(sockets[0]);
    return failure;
}

struct process *process_start(const char *folder, const char *name, int extra_file,
                              GError **error) {
    process_reap();
    g_autofree char *path = process_program_path(folder, name);
    struct process *process = g_new0(struct process, 1);
    int failure = launch(process, path, extra_file);
    if (failure) {
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "cannot start %s: %s", path,
                    g_strerror(failure));
        g_free(process);
        return NULL;
    }
    log_debug("started %s as process %d", name, process->pid);
    pthread_mutex_lock(&lock);
    processes = g_slist_prepend(processes, process);
    pthread_mutex_unlock(&lock);
    return process;
}

/* A library says the same in every process, so its words go through the log's guard on repeats. */
static void log_stderr(int stderr_pipe) {
    char text[MAX_STDERR_BYTES + 1];
    ssize_t size = read(stderr_pipe, text, MAX_STDERR_BYTES);
    text[MAX(size, 0)] = '\0';
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        /* Debian 13's ONNX Runtime says this hundreds of times when all is well. The last line may
         * be cut short. */
        static const char harmless[] = "Schema error: Trying to register schema";
        if (strncmp(line, harmless, MIN(strlen(line), strlen(harmless))) != 0)
            log_warning("decoder: %s", line);
    }
}

void process_destroy(struct process *process) {
    if (!process)
        return;
    log_debug("%s process %d", process->end.known ? "collected" : "stopping", process->pid);
    usec stalled = process->end.known ? 0 : process_stalled_for(process);
    if (!process->end.known)
        kill(process->pid, SIGKILL);
    int socket = process->socket, stderr_pipe = process->stderr_pipe;
    pthread_mutex_lock(&lock);
    /* One that was stalled goes on counting as stuck, with no gap. */
    process->active_at = clock_monotonic() - stalled;
    process->killed = true;
    pthread_mutex_unlock(&lock);
    close(socket);
    log_stderr(stderr_pipe);
    close(stderr_pipe);
    process_reap();
}

void process_reap(void) {
    pthread_mutex_lock(&lock);
    for (GSList **link = &processes; *link;) {
        struct process *process = (*link)->data;
        if (process->killed && (process->end.known || waitpid(process->pid, NULL, WNOHANG) != 0)) {
            *link = g_slist_delete_link(*link, *link);
            g_free(process);
        } else {
            link = &(*link)->next;
        }
    }
    pthread_mutex_unlock(&lock);
}

int process_socket(const struct process *process) {
    return process->socket;
}

void process_set_label(struct process *process, struct process_label label) {
    pthread_mutex_lock(&lock);
    process->label = label;
    pthread_mutex_unlock(&lock);
}

void process_expect(struct process *process, bool expecting) {
    pthread_mutex_lock(&lock);
    if (expecting && !process->expecting)
        process->active_at = clock_monotonic();
    process->expecting = expecting;
    pthread_mutex_unlock(&lock);
}

void process_await_pid(GPid pid, usec timeout) {
    /* glibc has no wrapper before 2.36. */
    int pidfd = timeout > 0 ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
    if (pidfd < 0)
        return;
    struct pollfd ended = {.fd = pidfd, .events = POLLIN};
    usec deadline = clock_monotonic() + timeout;
    while (timeout > 0 && poll(&ended, 1, (int)(timeout / USEC_PER_MSEC)) < 0 && errno == EINTR)
        timeout = deadline - clock_monotonic();
    close(pidfd);
}

struct process_end process_wait(struct process *process, usec timeout) {
    if (process->end.known)
        return process->end;
    process_await_pid(process->pid, timeout);
    int status = 0;
    struct rusage usage;
    struct rusage own;
    if (wait4(process->pid, &status, WNOHANG, &usage) <= 0)
        return process->end;
    /* A child's peak starts at its parent's, whose memory it shares until it runs its program. */
    bool outgrew = getrusage(RUSAGE_SELF, &own) == 0 && usage.ru_maxrss > own.ru_maxrss;
    process->end = (struct process_end){.known = true,
                                        .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                                        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                                        .peak_size = outgrew ? (size_t)usage.ru_maxrss * 1024 : 0};
    return process->end;
}

usec process_cpu_time(const struct process *process) {
    clockid_t clock = 0;
    struct timespec time = {0};
    if (clock_getcpuclockid(process->pid, &clock) == 0)
        clock_gettime(clock, &time);
    return (time.tv_sec * USEC_PER_SEC) + (time.tv_nsec / 1000);
}

/* A busy box may leave a process of low priority without a turn for a long time. */
static bool waits_for_processor(pid_t pid) {
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; threads && (name = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename(folder, name, "status", NULL);
        g_autofree char *status = NULL;
        if (g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "\nState:\tR"))
            return true;
    }
    return false;
}

/* Under `lock`. */
static usec stalled_for(struct process *process) {
    usec now = clock_monotonic();
    if (process->killed)
        return now - process->active_at;
    if (!process->expecting)
        return 0;
    usec cpu_time = process_cpu_time(process);
    bool has_answered = poll(&(struct pollfd){.fd = process->socket, .events = POLLIN}, 1, 0) > 0;
    if (cpu_time != process->cpu_time || has_answered ||
        (now - process->active_at >= STUCK_AFTER && waits_for_processor(process->pid)))
        process->active_at = now;
    process->cpu_time = cpu_time;
    return now - process->active_at;
}

usec process_stalled_for(struct process *process) {
    pthread_mutex_lock(&lock);
    usec time = stalled_for(process);
    pthread_mutex_unlock(&lock);
    return time;
}

usec process_subject_stalled_for(uint64_t subject) {
    usec longest = 0;
    pthread_mutex_lock(&lock);
    for (GSList *link = processes; link && subject; link = link->next) {
        struct process *process = link->data;
        usec time =
            process->label.subject == subject && !process->killed ? stalled_for(process) : 0;
        longest = MAX(longest, time);
    }
    pthread_mutex_unlock(&lock);
    return longest;
}

unsigned process_count_stuck(uint64_t key) {
    unsigned count = 0;
    process_reap();
    pthread_mutex_lock(&lock);
    for (GSList *link = processes; link && key; link = link->next) {
        struct process *process = link->data;
        struct process_label label = process->label;
        if (label.storage == key || label.subject == key || label.group == key)
            count += stalled_for(process) >= STUCK_AFTER;
    }
    pthread_mutex_unlock(&lock);
    return count;
}

void process_prepare_child(void *parent) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != GPOINTER_TO_INT(parent))
        _exit(1);
}

void process_prefer_oom_kill(void) {
    g_file_set_contents_full("/proc/self/oom_score_adj", "1000", -1, G_FILE_SET_CONTENTS_NONE, 0644,
                             NULL);
}
