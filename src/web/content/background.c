#include "web/content/background.h"

#include "base/process.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORK_FOLDER "work"
#define ERRORS_NAME "errors"
#define MAX_ERRORS_BYTES 65536
#define NICENESS 10
#define MAX_WAIT (300 * G_TIME_SPAN_SECOND)
#define POLL_INTERVAL (10 * G_TIME_SPAN_MILLISECOND)

static GMutex lock;
static GCond freed;
static int free_turns[] = {[LANE_PICTURES] = 2, [LANE_OFFICE] = 1};

static bool take_turn(enum lane lane, GError **error) {
    gint64 deadline = g_get_monotonic_time() + MAX_WAIT;
    g_mutex_lock(&lock);
    for (bool in_time = true; in_time && free_turns[lane] == 0;)
        in_time = g_cond_wait_until(&freed, &lock, deadline);
    bool has_turn = free_turns[lane] > 0;
    free_turns[lane] -= has_turn;
    g_mutex_unlock(&lock);
    if (!has_turn)
        return content_refuse(error, CONTENT_BUSY, "The box is too busy. Try again soon.");
    return true;
}

static void end_turn(enum lane lane) {
    g_mutex_lock(&lock);
    free_turns[lane]++;
    g_cond_broadcast(&freed);
    g_mutex_unlock(&lock);
}

struct job {
    background_work *work;
    void *data;
    struct work_folder work_folder;
    GError **error;
};

/* Until a dead worker is collected, its confinement keeps a deleted file's space in use. */
static void collect_workers(void) {
    siginfo_t child;
    for (int tries = 0;
         tries < 100 && waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WNOTHREAD) == 0;
         tries++) {
        g_usleep(POLL_INTERVAL);
        process_reap();
    }
}

/* A priority belongs to one thread, which cannot raise it again. */
static void *run_job(void *data) {
    struct job *job = data;
    setpriority(PRIO_PROCESS, 0, NICENESS);
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    bool done = job->work(job->data, &job->work_folder, job->error);
    collect_workers();
    return done ? job : NULL;
}

bool background_run(const struct web_site *site, enum lane lane, background_work *work, void *data,
                    GError **error) {
    g_autofree char *above = g_canonicalize_filename(site->state, NULL);
    g_autofree char *parent = g_build_filename(above, WORK_FOLDER, NULL);
    g_autofree char *name = g_uuid_string_random(), *path = g_build_filename(parent, name, NULL);
    g_auto(Descriptor) all = folder_open(parent, true, error);
    if (all < 0 || !take_turn(lane, error))
        return false;
    g_auto(Descriptor) fd = folder_open_child(all, name, true, error);
    struct job job = {
        .work = work, .data = data, .work_folder = {.path = path, .fd = fd}, .error = error};
    GThread *thread = fd < 0 ? NULL : g_thread_try_new("background", run_job, &job, error);
    bool done = thread && g_thread_join(thread);
    folder_remove(all, name);
    end_turn(lane);
    return done;
}

void background_sweep(const struct web_site *site) {
    g_auto(Descriptor) state = folder_open(site->state, false, NULL);
    if (state >= 0)
        folder_remove(state, WORK_FOLDER);
}

static int wait_for(GPid pid, int seconds) {
    process_await_pid(pid, seconds * USEC_PER_SEC);
    int status = 0;
    pid_t ended = waitpid(pid, &status, WNOHANG);
    if (ended != 0)
        return ended > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : PROGRAM_FAILED;
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    return PROGRAM_TIMED_OUT;
}

static char *read_errors(const struct work_folder *work_folder) {
    g_autoptr(GBytes) all = folder_read(work_folder->fd, ERRORS_NAME, MAX_ERRORS_BYTES, NULL);
    if (!all || g_bytes_get_size(all) == 0)
        return g_strdup("it ended with no reason given");
    return g_strchomp(
        g_utf8_make_valid(g_bytes_get_data(all, NULL), (gssize)g_bytes_get_size(all)));
}

int background_run_program(const char *const *argv, const char *const *environment,
                           const struct work_folder *work_folder, int seconds, char **said) {
    g_auto(Descriptor) errors = openat(work_folder->fd, ERRORS_NAME,
                                       O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    g_autoptr(GError) error = NULL;
    GPid pid = 0;
    bool started = g_spawn_async_with_pipes_and_fds(
        work_folder->path, argv, environment,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_SEARCH_PATH,
        process_prepare_child, GINT_TO_POINTER(getpid()), -1, -1, errors, NULL, NULL, 0, &pid, NULL,
        NULL, NULL, &error);
    int status = started ? wait_for(pid, seconds) : PROGRAM_FAILED;
    if (said)
        *said = started ? read_errors(work_folder) : g_strdup(error->message);
    return status;
}
