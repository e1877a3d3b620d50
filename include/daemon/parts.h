/* The insides of the daemon, shared by the files of this folder. All of it lives on the event loop.
 */
#pragma once

#include "control/server.h"
#include "daemon/calendar.h"
#include "daemon/catalogue.h"
#include "daemon/daemon.h"
#include "daemon/watcher.h"
#include "input/input.h"
#include "state/state.h"

/* A slide's time on one output. */
struct play {
    uint64_t serial;
    char *name, *file; /* NULL while no slide is being counted */
    usec began, began_wall;
};

/* A connector. It keeps its place in the show while its display is unplugged. */
struct screen {
    struct daemon *daemon;
    char *name;
    struct output *output; /* NULL while unplugged */
    struct compositor *compositor;
    struct stage *stage; /* NULL until the files are listed; identical mirrors share one */
    struct view view;
    bool independent; /* a command has parted it from its mirrors */
    enum power power;
    struct play play;
    uint64_t plays;
};

/* Background work that runs once more if it is asked for while it runs. */
struct errand {
    bool running, again;
    GPtrArray *replies; /* that wait for the next run */
};

struct daemon {
    const struct daemon_options *options;
    char *show_path, *state_folder;
    sd_event *loop;
    struct tasks *tasks;
    struct backend *backend;
    struct control *control;
    struct calendar calendar;
    usec started, started_wall;
    bool stopping;

    GPtrArray *screens;
    enum power power; /* for screens that have yet to appear */
    uint64_t load_failures;
    int screenshots; /* being encoded */

    struct catalogue *catalogue;
    struct errand reloading;
    struct watcher *watcher;

    struct state state;
    struct errand saving;
    char *save_failure;
    GHashTable *variables; /* the config's and those that were set; replaced, never changed */

    sd_event_source *alert_timer;
    usec alert_ends; /* monotonic; 0 for a stored alert, whose wall-clock deadline rules */

    struct input *input;
    sd_event_source *idle_timer;
    bool paused_by_input;

    sd_event_source *watchdog_timer;
};

/* daemon.c */
struct moment daemon_moment(struct daemon *daemon, usec now);
/* False for the headless and pipe backends. */
bool daemon_has_display(const struct daemon *daemon);
/* Makes `*source` the first time. USEC_NEVER turns it off. */
void daemon_set_timer(struct daemon *daemon, sd_event_source **source, usec at,
                      sd_event_time_handler_t handler);

/* screens.c: outputs as they come and go, their frames and their power. */
extern const struct output_listener screens_listener;
void screen_destroy(void *data);
/* After anything that may change a picture or a schedule. */
void screens_refresh(struct daemon *daemon);
void screens_refresh_stage(void *data, struct stage *stage);
/* The first with a display, of that name unless it is NULL. */
struct screen *screens_find(const struct daemon *daemon, const char *name);

/* casting.c: which stage each screen shows. */
void casting_update(struct daemon *daemon);
/* Each stage once, or just the one of `output`, which is first parted from its mirrors. */
GPtrArray *casting_stages(struct daemon *daemon, const char *output);
void casting_finish(struct daemon *daemon);

/* plays.c: proof of play. */
void play_note(struct screen *screen, usec shown_at);
void play_end(struct screen *screen, usec at);

/* reload.c */
void reload_init(struct daemon *daemon);
/* `reply` may be NULL. */
void reload_request(struct daemon *daemon, struct reply *reply);

/* saving.c: `reply`, which may be NULL, is given once the state is on disk. */
void saving_request(struct daemon *daemon, struct reply *reply);

/* errand.c. Returns the replies for a run that is to start now, or NULL if one is running. */
GPtrArray *errand_ask(struct errand *errand, struct reply *reply);
/* Returns whether to ask again. */
bool errand_done(struct errand *errand);

/* commands.c */
control_handler commands_run;
void commands_refuse_slide(struct daemon *daemon, const struct command *command,
                           struct reply *reply);
typedef void verb_handler(struct daemon *daemon, const struct command *command,
                          struct reply *reply);

/* variables.c */
verb_handler variables_set, variables_unset;
void variables_merge(struct daemon *daemon);

/* alerts.c */
verb_handler alerts_raise, alerts_dismiss;
/* Hands the alert to every stage again, and times its end. */
void alerts_apply(struct daemon *daemon);
json_t *alerts_describe(struct daemon *daemon);

/* status.c, metrics.c, screenshot.c */
verb_handler status_report, status_list, metrics_report, screenshot_take;
json_t *status_problems(struct daemon *daemon);

/* bindings.c: opens or closes the input devices, as the show says. */
void bindings_configure(struct daemon *daemon);

/* service.c: what systemd is told. */
void service_start(struct daemon *daemon);
void service_update_status(struct daemon *daemon);
