/* The insides of the daemon, shared by the files of this folder. All of it lives on the event loop.
 */
#pragma once

#include "control/server.h"
#include "daemon/calendar.h"
#include "daemon/daemon.h"
#include "daemon/reloader.h"
#include "input/input.h"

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
    struct stage *stage; /* identical mirrors share one */
    struct view view;
    bool independent; /* a command has parted it from its mirrors */
    enum power power;
    struct play play;
    uint64_t plays;
    usec blank_since; /* since when there has been nothing to draw, or USEC_NEVER */
};

struct daemon {
    const struct daemon_options *options;
    char *show_path;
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
    GSList *screenshots; /* being encoded */
    GQueue long_lists;   /* replies to `list`; the first is being written */

    struct watcher *watcher;
    struct disk *disk;
    struct store *store;
    struct reloader *reloader;         /* NULL until the store has been read */
    const struct catalogue *catalogue; /* the reloader's; NULL until the daemon has started */
    GHashTable *reported;              /* the lines of its problems, which are logged once */

    GHashTable *variables;     /* the config's and those that were set; replaced, never changed */
    GHashTable *hidden_values; /* the config's, where one that was set differs */

    sd_event_source *alert_timer;
    usec alert_ends; /* monotonic; 0 for a stored alert, whose wall-clock deadline rules */

    struct input *input;
    sd_event_source *idle_timer;
    bool paused_by_input;

    sd_event_source *watchdog_timer, *stop_timer;
};

/* daemon.c */
struct moment daemon_moment(struct daemon *daemon, usec now);
/* False for the headless and pipe backends. */
bool daemon_has_display(const struct daemon *daemon);
/* Saves the state, if that is quick, and then ends the loop. */
void daemon_stop(struct daemon *daemon);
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
void reload_install(struct daemon *daemon, const struct catalogue *catalogue,
                    const struct catalogue *old);
/* Also tries again whatever has failed. `reply` may be NULL. */
void reload_request(struct daemon *daemon, struct reply *reply);

/* commands.c */
control_handler commands_run;
void commands_refuse_slide(struct daemon *daemon, const struct command *command,
                           struct reply *reply);
/* The fields of a reply to a change of the state. */
json_t *commands_describe_save(bool stored);
/* `reply` may be NULL. */
void commands_reply_once_saved(struct daemon *daemon, struct reply *reply);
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

/* status.c, list.c, metrics.c, screenshot.c */
verb_handler status_report, list_report, metrics_report, screenshot_take;
json_t *status_problems(struct daemon *daemon);
void screenshot_cancel_all(struct daemon *daemon);

/* bindings.c: opens or closes the input devices, as the show says. */
void bindings_configure(struct daemon *daemon);

/* service.c: what systemd is told. */
void service_start(struct daemon *daemon);
void service_update_status(struct daemon *daemon);
/* Stops, if systemd would then start a newer program. */
void service_restart_if_upgraded(struct daemon *daemon);
