#include "fleet/program.h"

#include "base/problem.h"
#include "base/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_LINE 65536
#define CANCEL_INTERVAL_MS 100

enum { OUTPUT, ERRORS };

struct run {
    const struct program *program;
    struct pollfd pipes[2];
    GString *line;
    usec deadline;
};

int program_input(GBytes *bytes, GError **error) {
    size_t size = 0;
    const void *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    int file = memfd_create("input", MFD_CLOEXEC);
    if (file >= 0 && (size == 0 || pwrite(file, data, size, 0) == (ssize_t)size))
        return file;
    g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "cannot start a program: %s",
                g_strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}

static void note_progress(struct run *run) {
    run->deadline = clock_monotonic() + run->program->patience;
}

static void end_line(struct run *run) {
    const struct program *program = run->program;
    if (run->line->len > 0 && program->line && program->line(program->data, run->line->str))
        note_progress(run);
    g_string_truncate(run->line, 0);
}

static bool read_pipe(struct run *run, int which, GError **error) {
    const struct program *program = run->program;
    char buffer[65536];
    ssize_t size = read(run->pipes[which].fd, buffer, sizeof buffer);
    if (size < 0 && errno == EINTR)
        return true;
    if (size <= 0) {
        close(run->pipes[which].fd);
        run->pipes[which].fd = -1;
        return true;
    }
    if (which == OUTPUT) {
        bool taken =
            !program->output || program->output(program->data, buffer, (size_t)size, error);
        note_progress(run);
        return taken;
    }
    for (ssize_t i = 0; i < size; i++) {
        if (buffer[i] == '\n')
            end_line(run);
        else if (run->line->len < MAX_LINE)
            g_string_append_c(run->line, buffer[i]);
    }
    return true;
}

static bool follow(struct run *run, const char *name, GError **error) {
    const struct program *program = run->program;
    note_progress(run);
    while (run->pipes[OUTPUT].fd >= 0 || run->pipes[ERRORS].fd >= 0) {
        if (program->cancel && g_atomic_int_get(program->cancel))
            return refuse_as(error, ERROR_PASSING, "%s was stopped", name);
        if (clock_monotonic() > run->deadline)
            return refuse_as(error, ERROR_PASSING, "%s made no progress for %.0f s", name,
                             usec_to_seconds(program->patience));
        if (poll(run->pipes, 2, CANCEL_INTERVAL_MS) <= 0)
            continue;
        for (int which = OUTPUT; which <= ERRORS; which++) {
            if (run->pipes[which].revents && !read_pipe(run, which, error))
                return false;
        }
    }
    end_line(run);
    return true;
}

int program_run(const struct program *program, GError **error) {
    g_autofree char *name = g_path_get_basename(program->arguments[0]);
    int input = program_input(program->input, error);
    if (input < 0)
        return -1;
    struct run run = {.program = program, .pipes = {{.events = POLLIN}, {.events = POLLIN}}};
    g_autoptr(GError) failure = NULL;
    GPid pid = 0;
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, program->arguments, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_CLOEXEC_PIPES,
        process_prepare_child, GINT_TO_POINTER(getpid()), input, -1, -1, NULL, NULL, 0, &pid, NULL,
        &run.pipes[OUTPUT].fd, &run.pipes[ERRORS].fd, &failure);
    close(input);
    if (!started) {
        bool is_absent = g_error_matches(failure, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "cannot run %s: %s", name,
                    is_absent ? "it is not installed" : failure->message);
        return -1;
    }
    run.line = g_string_new(NULL);
    bool ended = follow(&run, name, error);
    g_string_free(run.line, TRUE);
    if (!ended)
        kill(pid, SIGKILL);
    for (int which = OUTPUT; which <= ERRORS; which++) {
        if (run.pipes[which].fd >= 0)
            close(run.pipes[which].fd);
    }
    int status = 0;
    pid_t reaped = (pid_t)TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    if (ended && reaped == pid && WIFEXITED(status))
        return WEXITSTATUS(status);
    if (ended)
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "%s was ended: %s", name,
                    reaped == pid ? g_strsignal(WTERMSIG(status)) : g_strerror(errno));
    return -1;
}
