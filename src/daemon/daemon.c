/* Makes the owners, and is the only file that knows what follows from a change in each.
 *
 *   store, watcher -> config -> variables -+
 *   store, wall clock -> alerts -----------+-> screens -> service, televisions
 *   config -> prepare queue ---------------+
 *   socket, signals, bindings -> commands -+
 *
 * They start in three steps: the store is read, then the config, and then the rest is made. */
#include "daemon/daemon.h"

#include "base/alarm.h"
#include "base/log.h"
#include "base/process.h"
#include "daemon/bindings.h"
#include "daemon/commands.h"
#include "daemon/service.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>

#define LAST_SAVE_TIMEOUT (2 * USEC_PER_SEC)

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP, SIGCHLD};

struct daemon {
    const struct daemon_options *options;
    char *show_path;
    usec started, started_wall;
    enum { STARTING, RUNNING, FINISHING } phase;
    sd_event *loop;
    sd_event_source *stop_timer; /* NULL until it is told to stop */

    struct tasks *tasks;
    struct wall_clock *clock;
    struct control *control;
    struct watcher *watcher;
    struct disk *disk;
    struct store *store;
    struct config *config; /* NULL until the store has been read */

    /* NULL until the config has been read. */
    struct live_variables *variables;
    struct alerts *alerts;
    struct prepare_queue *prepare_queue;
    sd_event_source *prepare_timer;
    struct screens *screens;
    struct playback *playback;
    struct slide_lists *lists;
    struct screenshots *screenshots;
    struct bindings *bindings;
    struct televisions *televisions;
    struct service *service;
};

static void on_last_save(void *data, bool stored) {
    struct daemon *daemon = data;
    if (daemon->phase != FINISHING)
        sd_event_exit(daemon->loop, EXIT_SUCCESS);
}

static int on_stop_timer(sd_event_source *source, uint64_t now, void *daemon) {
    on_last_save(daemon, false);
    return 0;
}

/* Saves the state, if that is quick, and then ends the loop. */
static void stop(struct daemon *daemon) {
    if (daemon->stop_timer)
        return;
    daemon->stop_timer = alarm_create(daemon->loop, on_stop_timer, daemon);
    alarm_set(daemon->stop_timer, clock_monotonic() + LAST_SAVE_TIMEOUT);
    store_check(daemon->store);
    store_wait(daemon->store, on_last_save, daemon);
}

static void on_upgrade(void *daemon) {
    if (!service_has_upgrade())
        return;
    log_info("stopping, so that the new version is started");
    stop(daemon);
}

static void on_request(void *data, const struct request *request) {
    const struct daemon *daemon = data;
    struct status_sources status = {
        .store = daemon->store,
        .config = daemon->config,
        .variables = daemon->variables,
        .alerts = daemon->alerts,
        .screens = daemon->screens,
        .prepare_queue = daemon->prepare_queue,
        .televisions = daemon->televisions,
        .started = daemon->started,
    };
    struct command_targets targets = {
        .store = daemon->store,
        .config = daemon->config,
        .variables = daemon->variables,
        .alerts = daemon->alerts,
        .screens = daemon->screens,
        .playback = daemon->playback,
        .lists = daemon->lists,
        .screenshots = daemon->screenshots,
        .televisions = daemon->televisions,
        .status = &status,
    };
    commands_run(&targets, request);
}

static void on_socket_command(void *daemon, const struct command *command, struct reply *reply) {
    on_request(daemon,
               &(struct request){.command = command, .origin = ORIGIN_SOCKET, .reply = reply});
}

static void on_screens_changed(void *data) {
    struct daemon *daemon = data;
    if (daemon->phase != RUNNING)
        return;
    service_update(daemon->service);
    televisions_update(daemon->televisions);
}

static void on_remote_key(void *daemon, const char *output, int code) {
    bindings_press(((struct daemon *)daemon)->bindings, output, code);
}

/* Something has changed that bears on what is shown. */
static void on_content_changed(void *data) {
    struct daemon *daemon = data;
    screens_update(daemon->screens);
    on_screens_changed(daemon);
}

static int on_prepare_timer(sd_event_source *source, uint64_t now, void *data) {
    struct daemon *daemon = data;
    alarm_set(source, prepare_queue_update(daemon->prepare_queue, clock_monotonic()));
    return 0;
}

static void on_prepare_changed(void *data, bool has_news) {
    struct daemon *daemon = data;
    alarm_set(daemon->prepare_timer, clock_monotonic());
    if (has_news)
        on_content_changed(daemon);
}

static void on_prepare_problem(void *data, const struct stage_problem *problem) {
    screens_report_problem(((struct daemon *)data)->screens, problem);
}

static void prepare_for_config(struct daemon *daemon) {
    prepare_queue_set_files(daemon->prepare_queue, config_current(daemon->config)->files);
    on_prepare_changed(daemon, false);
}

static void on_clock_changed(void *data) {
    struct daemon *daemon = data;
    if (daemon->phase != RUNNING)
        return;
    config_follow_clock(daemon->config);
    live_variables_follow_clock(daemon->variables);
    alerts_update(daemon->alerts);
}

static void on_files_changed(void *data) {
    struct daemon *daemon = data;
    /* The state folder may be on a file system that has just been mounted. */
    store_check(daemon->store);
    if (daemon->config)
        config_rescan(daemon->config);
}

static void on_store_changed(void *data) {
    struct daemon *daemon = data;
    if (daemon->config)
        config_rebuild(daemon->config);
    if (daemon->phase != RUNNING)
        return;
    live_variables_update(daemon->variables);
    alerts_update(daemon->alerts);
}

/* The outputs need the config's modes, and a command needs something to act on. */
static bool start_playing(struct daemon *daemon, GError **error) {
    daemon->variables = live_variables_create(&(struct live_variables_options){
        .loop = daemon->loop,
        .clock = daemon->clock,
        .store = daemon->store,
        .config = daemon->config,
        .changed = on_content_changed,
        .data = daemon,
    });
    daemon->alerts = alerts_create(&(struct alerts_options){
        .loop = daemon->loop,
        .clock = daemon->clock,
        .store = daemon->store,
        .config = daemon->config,
        .control = daemon->control,
        .changed = on_content_changed,
        .data = daemon,
    });
    daemon->prepare_timer = alarm_create(daemon->loop, on_prepare_timer, daemon);
    daemon->prepare_queue = prepare_queue_create(&(struct prepare_options){
        .cache = daemon->options->cache_folder,
        .tasks = daemon->tasks,
        .changed = on_prepare_changed,
        .problem = on_prepare_problem,
        .data = daemon,
    });
    prepare_for_config(daemon);
    struct screens_options screens = {
        .loop = daemon->loop,
        .tasks = daemon->tasks,
        .renderer = daemon->options->renderer,
        .prepare_queue = daemon->prepare_queue,
        .backend = &daemon->options->backend,
        .started = daemon->started,
        .started_wall = daemon->started_wall,
        .clock = daemon->clock,
        .config = daemon->config,
        .variables = daemon->variables,
        .alerts = daemon->alerts,
        .control = daemon->control,
        .changed = on_screens_changed,
        .found_upgrade = on_upgrade,
        .data = daemon,
    };
    daemon->screens = screens_create(&screens, error);
    if (!daemon->screens)
        return false;
    daemon->playback = playback_create(&(struct playback_options){
        .config = daemon->config,
        .screens = daemon->screens,
        .changed = on_content_changed,
        .data = daemon,
    });
    daemon->lists = slide_lists_create(daemon->tasks, daemon->config, daemon->screens);
    daemon->screenshots =
        screenshots_create(daemon->tasks, daemon->options->renderer, daemon->screens);
    daemon->bindings = bindings_create(&(struct bindings_options){
        .loop = daemon->loop,
        .config = daemon->config,
        .screens = daemon->screens,
        .playback = daemon->playback,
        .control = daemon->control,
        .run = on_request,
        .data = daemon,
    });
    daemon->televisions = televisions_create(&(struct televisions_options){
        .loop = daemon->loop,
        .config = daemon->config,
        .screens = daemon->screens,
        .key = on_remote_key,
        .data = daemon,
    });
    control_start(daemon->control);
    daemon->service = service_create(&(struct service_options){
        .loop = daemon->loop,
        .config = daemon->config,
        .alerts = daemon->alerts,
        .screens = daemon->screens,
    });
    daemon->phase = RUNNING;
    return true;
}

static void on_config_changed(void *data, bool has_new_show) {
    struct daemon *daemon = data;
    wall_clock_tick_minutes(daemon->clock,
                            config_snapshot_power_uses_clock(config_current(daemon->config)));
    if (daemon->phase == STARTING) {
        g_autoptr(GError) error = NULL;
        if (!start_playing(daemon, &error)) {
            log_error("%s", error->message);
            sd_event_exit(daemon->loop, EXIT_FAILURE);
        }
        return;
    }
    if (has_new_show)
        live_variables_update(daemon->variables);
    else
        live_variables_follow_sources(daemon->variables);
    prepare_for_config(daemon);
    on_content_changed(daemon);
    bindings_update(daemon->bindings);
}

static void on_first_read(void *data, bool stored) {
    struct daemon *daemon = data;
    if (daemon->phase == FINISHING)
        return;
    daemon->config = config_create(&(struct config_options){
        .loop = daemon->loop,
        .tasks = daemon->tasks,
        .disk = daemon->disk,
        .watcher = daemon->watcher,
        .store = daemon->store,
        .control = daemon->control,
        .path = daemon->show_path,
        .cache = daemon->options->cache_folder,
        .changed = on_config_changed,
        .data = daemon,
    });
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *info, void *data) {
    static const struct command reload = {.verb = VERB_RELOAD};
    struct daemon *daemon = data;
    if (info->ssi_signo == SIGCHLD)
        process_reap();
    else if (info->ssi_signo != SIGHUP)
        stop(daemon);
    else if (daemon->phase == RUNNING)
        on_request(daemon, &(struct request){.command = &reload, .origin = ORIGIN_SIGNAL});
    return 0;
}

static int on_tasks(sd_event_source *source, int fd, uint32_t events, void *data) {
    tasks_dispatch(data);
    return 0;
}

/* Returns a negative errno on failure, as sd-event does. */
static int start_loop(struct daemon *daemon) {
    int result = sd_event_new(&daemon->loop);
    for (size_t i = 0; result >= 0 && i < G_N_ELEMENTS(handled_signals); i++)
        result = sd_event_add_signal(daemon->loop, NULL, handled_signals[i], on_signal, daemon);
    if (result < 0)
        return result;
    daemon->tasks = tasks_create();
    if (!daemon->tasks)
        return -errno;
    daemon->clock = wall_clock_create(daemon->loop, on_clock_changed, daemon);
    if (!daemon->clock)
        return -errno;
    return sd_event_add_io(daemon->loop, NULL, tasks_fd(daemon->tasks), EPOLLIN, on_tasks,
                           daemon->tasks);
}

static bool start(struct daemon *daemon, GError **error) {
    int result = start_loop(daemon);
    if (result < 0)
        return refuse(error, "cannot start the event loop: %s", g_strerror(-result));
    /* The socket comes first: a second daemon must touch neither the state nor the display. */
    daemon->control = control_create(daemon->loop, daemon->options->socket_path, on_socket_command,
                                     daemon, error);
    if (!daemon->control)
        return false;
    const char *given = daemon->options->state_folder;
    g_autofree char *state_folder = given ? g_strdup(given) : store_default_folder();
    daemon->watcher = watcher_create(daemon->loop, on_files_changed, daemon);
    daemon->disk = disk_create(daemon->loop, watcher_inotify(daemon->watcher));
    daemon->store =
        store_create(daemon->loop, daemon->disk, state_folder, on_store_changed, daemon);
    store_wait(daemon->store, on_first_read, daemon);
    return true;
}

/* Each goes before what it uses. */
static void finish(struct daemon *daemon) {
    daemon->phase = FINISHING;
    service_destroy(daemon->service);
    televisions_destroy(daemon->televisions);
    bindings_destroy(daemon->bindings);
    screenshots_destroy(daemon->screenshots);
    slide_lists_destroy(daemon->lists);
    playback_destroy(daemon->playback);
    screens_destroy(daemon->screens);
    prepare_queue_destroy(daemon->prepare_queue);
    sd_event_source_unref(daemon->prepare_timer);
    alerts_destroy(daemon->alerts);
    live_variables_destroy(daemon->variables);
    config_destroy(daemon->config);
    tasks_destroy(daemon->tasks);
    store_destroy(daemon->store);
    disk_destroy(daemon->disk);
    watcher_destroy(daemon->watcher);
    control_destroy(daemon->control);
    wall_clock_destroy(daemon->clock);
    sd_event_source_unref(daemon->stop_timer);
    sd_event_unref(daemon->loop);
    g_free(daemon->show_path);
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

int daemon_run(const struct daemon_options *options) {
    /* Short-lived threads would each leave a heap of their own behind. */
    mallopt(M_ARENA_MAX, 1);
    struct daemon daemon = {
        .options = options,
        .show_path = g_canonicalize_filename(options->show_path, NULL),
        .started = clock_monotonic(),
        .started_wall = clock_wall(),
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
