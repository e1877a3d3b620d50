#include "base/alarm.h"
#include "base/log.h"
#include "daemon/parts.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

struct moment daemon_moment(struct daemon *daemon, usec now) {
    struct moment moment = calendar_moment(&daemon->calendar, now);
    moment.variables = daemon->variables;
    return moment;
}

bool daemon_has_display(const struct daemon *daemon) {
    const char *backend = daemon->options->backend.name;
    return !g_str_equal(backend, "headless") && !g_str_equal(backend, "pipe");
}

void daemon_set_timer(struct daemon *daemon, sd_event_source **source, usec at,
                      sd_event_time_handler_t handler) {
    if (!*source)
        *source = alarm_create(daemon->loop, handler, daemon);
    alarm_set(*source, at);
}

void daemon_block_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(handled_signals); i++)
        sigaddset(&signals, handled_signals[i]);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    /* A state file past a size limit is a failed write, like one on a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *info, void *data) {
    struct daemon *daemon = data;
    if (info->ssi_signo != SIGHUP)
        return sd_event_exit(daemon->loop, EXIT_SUCCESS);
    reload_request(daemon, NULL);
    return 0;
}

static int on_tasks(sd_event_source *source, int fd, uint32_t events, void *data) {
    tasks_dispatch(data);
    return 0;
}

static void on_clock(void *data) {
    alerts_apply(data);
    screens_refresh(data);
}

static void on_files(void *data) {
    reload_request(data, NULL);
}

static bool start_loop(struct daemon *daemon, GError **error) {
    int result = sd_event_new(&daemon->loop);
    for (size_t i = 0; result >= 0 && i < G_N_ELEMENTS(handled_signals); i++)
        result = sd_event_add_signal(daemon->loop, NULL, handled_signals[i], on_signal, daemon);
    if (result >= 0) {
        daemon->tasks = tasks_create();
        result = daemon->tasks ? sd_event_add_io(daemon->loop, NULL, tasks_fd(daemon->tasks),
                                                 EPOLLIN, on_tasks, daemon->tasks)
                               : -errno;
    }
    if (result >= 0 && !calendar_init(&daemon->calendar, daemon->loop, on_clock, daemon))
        result = -errno;
    return result >= 0 || refuse(error, "cannot start the event loop: %s", g_strerror(-result));
}

static bool start(struct daemon *daemon, GError **error) {
    if (!start_loop(daemon, error))
        return false;
    /* The socket comes first: a second daemon must touch neither the state nor the display. */
    daemon->control =
        control_create(daemon->loop, daemon->options->socket_path, commands_run, daemon, error);
    if (!daemon->control)
        return false;
    state_load(&daemon->state, daemon->state_folder);
    daemon->watcher = watcher_create(daemon->loop, on_files, daemon);
    reload_init(daemon);
    daemon->backend =
        backend_create(daemon->loop, &daemon->options->backend, &screens_listener, daemon, error);
    if (!daemon->backend)
        return false;
    service_start(daemon);
    return true;
}

static void finish(struct daemon *daemon) {
    daemon->stopping = true;
    g_clear_pointer(&daemon->input, input_destroy);
    g_clear_pointer(&daemon->backend, backend_destroy);
    casting_finish(daemon);
    tasks_destroy(daemon->tasks);
    control_destroy(daemon->control);
    watcher_destroy(daemon->watcher);
    calendar_finish(&daemon->calendar);
    sd_event_source_unref(daemon->alert_timer);
    sd_event_source_unref(daemon->idle_timer);
    sd_event_source_unref(daemon->watchdog_timer);
    sd_event_unref(daemon->loop);

    g_ptr_array_unref(daemon->screens);
    catalogue_destroy(daemon->catalogue);
    if (daemon->state.variables)
        state_finish(&daemon->state);
    g_clear_pointer(&daemon->variables, g_hash_table_unref);
    g_free(daemon->save_failure);
    g_free(daemon->state_folder);
    g_free(daemon->show_path);
}

int daemon_run(const struct daemon_options *options) {
    /* Short-lived threads would each leave a heap of their own behind. */
    mallopt(M_ARENA_MAX, 1);
    struct daemon daemon = {
        .options = options,
        .show_path = g_canonicalize_filename(options->show_path, NULL),
        .state_folder =
            options->state_folder ? g_strdup(options->state_folder) : state_default_folder(),
        .started = clock_monotonic(),
        .started_wall = clock_wall(),
        .screens = g_ptr_array_new_with_free_func(screen_destroy),
    };
    g_autoptr(GError) error = NULL;
    int status = EXIT_FAILURE;
    if (start(&daemon, &error)) {
        status = sd_event_loop(daemon.loop);
        sd_notify(0, "STOPPING=1");
    } else {
        log_error("%s", error->message);
    }
    if (status < 0)
        log_error("the event loop failed: %s", g_strerror(-status));
    finish(&daemon);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
