#include "daemon/bindings.h"

#include "base/alarm.h"
#include "base/log.h"
#include "input/input.h"

struct bindings {
    struct bindings_options options;
    struct input *input; /* NULL while the devices are closed */
    sd_event_source *idle_timer;
};

static const struct {
    enum gesture gesture;
    const char *name;
} swipes[] = {
    [SWIPE_LEFT] = {.gesture = GESTURE_SWIPE_LEFT, .name = "left"},
    [SWIPE_RIGHT] = {.gesture = GESTURE_SWIPE_RIGHT, .name = "right"},
    [SWIPE_UP] = {.gesture = GESTURE_SWIPE_UP, .name = "up"},
    [SWIPE_DOWN] = {.gesture = GESTURE_SWIPE_DOWN, .name = "down"},
};

static const struct input_spec *spec_of(const struct bindings *bindings) {
    return &config_current(bindings->options.config)->show->input;
}

static void run(const struct bindings *bindings, const struct command *command,
                enum origin origin) {
    bindings->options.run(bindings->options.data,
                          &(struct request){.command = command, .origin = origin});
}

static int on_idle(sd_event_source *source, uint64_t now, void *data) {
    const struct bindings *bindings = data;
    if (playback_is_paused_by_input(bindings->options.playback))
        run(bindings, &(struct command){.verb = VERB_RESUME}, ORIGIN_IDLE_TIMER);
    return 0;
}

static void restart_idle_timer(const struct bindings *bindings) {
    usec idle = spec_of(bindings)->idle;
    bool wanted = playback_is_paused_by_input(bindings->options.playback) && idle > 0;
    alarm_set(bindings->idle_timer, wanted ? clock_monotonic() + idle : USEC_NEVER);
}

/* A device that udev ties to an output commands only that one. Steals `event`. */
static void run_line(const struct bindings *bindings, const char *line, enum origin origin,
                     const char *output, json_t *event) {
    control_broadcast(bindings->options.control, "input", event);
    struct command command = {0};
    g_autoptr(GError) error = NULL;
    if (line && command_parse_line(&command, line, &error)) {
        if (!command.output && output && screens_find(bindings->options.screens, output))
            command.output = g_strdup(output);
        run(bindings, &command, origin);
        command_finish(&command);
    } else if (error) {
        log_error("%s: %s", line, error->message);
    }
    restart_idle_timer(bindings);
}

static const struct screen *touched_screen(const struct bindings *bindings, const char *output) {
    const struct screen *screen = screens_find(bindings->options.screens, output);
    return screen ? screen : screens_find(bindings->options.screens, NULL);
}

static int rotation_of(void *bindings, const char *output) {
    const struct screen *screen = touched_screen(bindings, output);
    return screen ? screen->view.rotation : 0;
}

void bindings_press(struct bindings *bindings, const char *output, int code) {
    if (!spec_of(bindings)->enabled)
        return;
    g_autofree char *name = input_key_name(code);
    const char *line = g_hash_table_lookup(spec_of(bindings)->keys, GINT_TO_POINTER(code));
    run_line(bindings, line, ORIGIN_KEY, output,
             json_pack("{s:s, s:o}", "kind", "key", "key", json_text(name)));
}

static void on_key(void *bindings, int code) {
    bindings_press(bindings, NULL, code);
}

static void on_point(void *data, const char *output, double x, double y) {
    const struct bindings *bindings = data;
    const struct screen *only = output ? screens_find(bindings->options.screens, output) : NULL;
    struct command command = {
        .verb = VERB_POINTER, .output = only ? only->name : NULL, .x = x, .y = y};
    if (touched_screen(bindings, output))
        run(bindings, &command, ORIGIN_POINTER);
    restart_idle_timer(bindings);
}

static void on_tap(void *bindings, const char *output, double x, double y) {
    const struct screen *screen = touched_screen(bindings, output);
    const char *line =
        screen ? stage_tap_command(screen->stage, (struct point){.x = x, .y = y}) : NULL;
    run_line(bindings, line ? line : spec_of(bindings)->touch[GESTURE_TAP], ORIGIN_TAP, output,
             json_pack("{s:s, s:f, s:f}", "kind", "tap", "x", x, "y", y));
}

static void on_swipe(void *bindings, const char *output, enum swipe swipe) {
    run_line(bindings, spec_of(bindings)->touch[swipes[swipe].gesture], ORIGIN_SWIPE, output,
             json_pack("{s:s, s:s}", "kind", "swipe", "direction", swipes[swipe].name));
}

void bindings_update(struct bindings *bindings) {
    static const struct input_listener listener = {.rotation = rotation_of,
                                                   .key = on_key,
                                                   .point = on_point,
                                                   .tap = on_tap,
                                                   .swipe = on_swipe};
    /* A preview on somebody's desktop must leave their keyboard alone. */
    if (!spec_of(bindings)->enabled || screens_are_virtual(bindings->options.screens))
        g_clear_pointer(&bindings->input, input_destroy);
    else if (!bindings->input)
        bindings->input = input_create(bindings->options.loop, &listener, bindings);
}

struct bindings *bindings_create(const struct bindings_options *options) {
    struct bindings *bindings = g_new(struct bindings, 1);
    *bindings = (struct bindings){.options = *options,
                                  .idle_timer = alarm_create(options->loop, on_idle, bindings)};
    bindings_update(bindings);
    return bindings;
}

void bindings_destroy(struct bindings *bindings) {
    if (!bindings)
        return;
    g_clear_pointer(&bindings->input, input_destroy);
    sd_event_source_disable_unref(bindings->idle_timer);
    g_free(bindings);
}
