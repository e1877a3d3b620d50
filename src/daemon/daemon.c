#include "base/alarm.h"
#include "base/log.h"
#include "base/process.h"
#include "daemon/parts.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>

#define LAST_SAVE_PATIENCE (2 * USEC_PER_SEC)

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP, SIGCHLD};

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

static void on_last_save(void *data, bool stored) {
    struct daemon *daemon = data;
    if (!daemon->stopping)
        sd_event_exit(daemon->loop, EXIT_SUCCESS);
}

static int on_stop_timer(sd_event_source *source, uint64_t now, void *daemon) {
    on_last_save(daemon, false);
    return 0;
}

void daemon_stop(struct daemon *daemon) {
    if (daemon->stop_timer)
        return;
    daemon_set_timer(daemon, &daemon->stop_timer, clock_monotonic() + LAST_SAVE_PATIENCE,
                     on_stop_timer);
    store_check(daemon->store);
    store_wait(daemon->store, on_last_save, daemon);
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *info, void *data) {
    struct daemon *daemon = data;
    if (info->ssi_signo == SIGCHLD)
        process_reap();
    else if (info->ssi_signo != SIGHUP)
        daemon_stop(daemon);
    else if (daemon->catalogue)
        reload_request(daemon, NULL);
    return 0;
}

static int on_tasks(sd_event_source *source, int fd, uint32_t events, void *data) {
    tasks_dispatch(data);
    return 0;
}

static void on_clock(void *data) {
    struct daemon *daemon = data;
    if (!daemon->catalogue)
        return;
    alerts_apply(daemon);
    screens_refresh(daemon);
}

static void on_files(void *data) {
    struct daemon *daemon = data;
    /* The state folder may be on a file system that has just been mounted. */
    store_check(daemon->store);
    if (daemon->reloader)
        reloader_request(daemon->reloader, NULL);
}

static void on_stored_state(void *data) {
    struct daemon *daemon = data;
    if (daemon->reloader)
        reloader_rebuild(daemon->reloader);
    if (!daemon->catalogue)
        return;
    variables_merge(daemon);
    alerts_apply(daemon);
    screens_refresh(daemon);
}

/* The outputs need the config's modes, and a command needs something to act on. */
static void start_outputs(struct daemon *daemon) {
    g_autoptr(GError) error = NULL;
    daemon->backend =
        backend_create(daemon->loop, &daemon->options->backend, &screens_listener, daemon, &error);
    if (!daemon->backend) {
        log_error("%s", error->message);
        sd_event_exit(daemon->loop, EXIT_FAILURE);
        return;
    }
    bindings_configure(daemon);
    control_start(daemon->control);
    service_start(daemon);
}

static void on_catalogue(void *data, const struct catalogue *catalogue,
                         const struct catalogue *old) {
    reload_install(data, catalogue, old);
    if (!old)
        start_outputs(data);
}

static void on_first_read(void *data, bool stored) {
    struct daemon *daemon = data;
    if (daemon->stopping)
        return;
    daemon->reloader = reloader_create(&(struct reloader_options){.loop = daemon->loop,
                                                                  .tasks = daemon->tasks,
                                                                  .disk = daemon->disk,
                                                                  .watcher = daemon->watcher,
                                                                  .store = daemon->store,
                                                                  .path = daemon->show_path,
                                                                  .changed = on_catalogue,
                                                                  .data = daemon});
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
    const char *given = daemon->options->state_folder;
    g_autofree char *state_folder = given ? g_strdup(given) : store_default_folder();
    daemon->watcher = watcher_create(daemon->loop, on_files, daemon);
    daemon->disk = disk_create(daemon->loop, watcher_inotify(daemon->watcher));
    daemon->store = store_create(daemon->loop, daemon->disk, state_folder, on_stored_state, daemon);
    store_wait(daemon->store, on_first_read, daemon);
    return true;
}

static void finish(struct daemon *daemon) {
    daemon->stopping = true;
    g_clear_pointer(&daemon->input, input_destroy);
    g_clear_pointer(&daemon->backend, backend_destroy);
    casting_finish(daemon);
    screenshot_cancel_all(daemon);
    reloader_destroy(daemon->reloader);
    tasks_destroy(daemon->tasks);
    store_destroy(daemon->store);
    disk_destroy(daemon->disk);
    control_destroy(daemon->control);
    watcher_destroy(daemon->watcher);
    calendar_finish(&daemon->calendar);
    sd_event_source_unref(daemon->alert_timer);
    sd_event_source_unref(daemon->idle_timer);
    sd_event_source_unref(daemon->watchdog_timer);
    sd_event_source_unref(daemon->stop_timer);
    sd_event_unref(daemon->loop);

    g_ptr_array_unref(daemon->screens);
    g_clear_pointer(&daemon->variables, g_hash_table_unref);
    g_clear_pointer(&daemon->hidden_values, g_hash_table_unref);
    g_clear_pointer(&daemon->reported, g_hash_table_unref);
    g_free(daemon->show_path);
}

int daemon_run(const struct daemon_options *options) {
    /* Short-lived threads would each leave a heap of their own behind. */
    mallopt(M_ARENA_MAX, 1);
    struct daemon daemon = {
        .options = options,
        .show_path = g_canonicalize_filename(options->show_path, NULL),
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
