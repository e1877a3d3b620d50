/* Turns keys and touches into the commands that the show binds them to. */
#include "base/log.h"
#include "daemon/parts.h"

static const struct {
    enum gesture gesture;
    const char *name;
} swipes[] = {
    [SWIPE_LEFT] = {GESTURE_SWIPE_LEFT, "left"},
    [SWIPE_RIGHT] = {GESTURE_SWIPE_RIGHT, "right"},
    [SWIPE_UP] = {GESTURE_SWIPE_UP, "up"},
    [SWIPE_DOWN] = {GESTURE_SWIPE_DOWN, "down"},
};

static const struct input_spec *bindings_of(const struct daemon *daemon) {
    return &daemon->catalogue->show->input;
}

static int on_idle(sd_event_source *source, uint64_t now, void *data) {
    struct daemon *daemon = data;
    if (daemon->paused_by_input)
        commands_run(daemon, &(struct command){.verb = VERB_RESUME}, NULL);
    return 0;
}

static void restart_idle_timer(struct daemon *daemon) {
    usec idle = bindings_of(daemon)->idle;
    bool wanted = daemon->paused_by_input && idle > 0;
    daemon_set_timer(daemon, &daemon->idle_timer, wanted ? clock_monotonic() + idle : USEC_NEVER,
                     on_idle);
}

/* A device that udev ties to an output commands only that one. Steals `event`. */
static void run(struct daemon *daemon, const char *line, const char *output, json_t *event) {
    control_broadcast(daemon->control, "input", event);
    struct command command = {0};
    g_autoptr(GError) error = NULL;
    if (line && command_parse_line(&command, line, &error)) {
        if (!command.output && output && screens_find(daemon, output))
            command.output = g_strdup(output);
        commands_run(daemon, &command, NULL);
        command_finish(&command);
    } else if (error) {
        log_error("%s: %s", line, error->message);
    }
    restart_idle_timer(daemon);
}

static const struct screen *touched_screen(const struct daemon *daemon, const char *output) {
    const struct screen *screen = screens_find(daemon, output);
    return screen ? screen : screens_find(daemon, NULL);
}

static int rotation_of(void *data, const char *output) {
    const struct screen *screen = touched_screen(data, output);
    return screen ? screen->view.rotation : 0;
}

static void on_key(void *data, int code, const char *name) {
    const char *line = g_hash_table_lookup(bindings_of(data)->keys, GINT_TO_POINTER(code));
    run(data, line, NULL, json_pack("{s:s, s:o}", "kind", "key", "key", json_text(name)));
}

static void on_point(void *data, const char *output, double x, double y) {
    struct daemon *daemon = data;
    const struct screen *only = output ? screens_find(daemon, output) : NULL;
    struct command command = {
        .verb = VERB_POINTER, .output = only ? only->name : NULL, .x = x, .y = y};
    const struct screen *screen = touched_screen(daemon, output);
    if (screen && screen->stage)
        commands_run(daemon, &command, NULL);
    restart_idle_timer(daemon);
}

static void on_tap(void *data, const char *output, double x, double y) {
    const struct screen *screen = touched_screen(data, output);
    const char *line = NULL;
    if (screen && screen->stage)
        line = stage_tap_command(screen->stage, (struct point){x, y});
    run(data, line ? line : bindings_of(data)->touch[GESTURE_TAP], output,
        json_pack("{s:s, s:f, s:f}", "kind", "tap", "x", x, "y", y));
}

static void on_swipe(void *data, const char *output, enum swipe swipe) {
    run(data, bindings_of(data)->touch[swipes[swipe].gesture], output,
        json_pack("{s:s, s:s}", "kind", "swipe", "direction", swipes[swipe].name));
}

void bindings_configure(struct daemon *daemon) {
    static const struct input_listener listener = {rotation_of, on_key, on_point, on_tap, on_swipe};
    /* A preview on somebody's desktop must leave their keyboard alone. */
    if (!bindings_of(daemon)->enabled || !daemon_has_display(daemon))
        g_clear_pointer(&daemon->input, input_destroy);
    else if (!daemon->input)
        daemon->input = input_create(daemon->loop, &listener, daemon);
}
