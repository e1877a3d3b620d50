#include "daemon/metrics.h"

#include "build_config.h"
#include "media/worker.h"

static void describe(GString *text, const char *name, const char *type, const char *help) {
    g_string_append_printf(text, "# HELP swelter_%s %s\n# TYPE swelter_%s %s\n", name, help, name,
                           type);
}

static void add_plain(GString *text, const char *name, const char *help, double value) {
    describe(text, name, g_str_has_suffix(name, "_total") ? "counter" : "gauge", help);
    g_string_append_printf(text, "swelter_%s %.15g\n", name, value);
}

/* `more` is further labels, each after a comma. */
static void add_sample(GString *text, const char *name, const struct screen *screen,
                       const char *more, double value) {
    g_autoptr(GString) label = g_string_new(screen->name);
    g_string_replace(label, "\\", "\\\\", 0);
    g_string_replace(label, "\"", "\\\"", 0);
    g_string_replace(label, "\n", "\\n", 0);
    g_string_append_printf(text, "swelter_%s{output=\"%s\"%s} %.15g\n", name, label->str, more,
                           value);
}

static double frames(const struct screen *screen) {
    return screen->output ? (double)screen->output->stats.frames : 0;
}

static double dropped(const struct screen *screen) {
    return screen->output ? (double)screen->output->stats.dropped : 0;
}

static double plays(const struct screen *screen) {
    return (double)screen->plays;
}

static double connected(const struct screen *screen) {
    return screen->output != NULL;
}

static double powered(const struct screen *screen) {
    return screen->output && screen->output->powered;
}

static double frame_rate(const struct screen *screen) {
    return screen->output ? output_frame_rate(screen->output) : 0;
}

static double detail_reduced(const struct screen *screen) {
    return screen->output && screen->output->step.is_coarse;
}

static const struct {
    const char *name, *type, *help;
    double (*read)(const struct screen *screen);
} screen_metrics[] = {
    {"frames_total", "counter", "Frames shown.", frames},
    {"frames_dropped_total", "counter", "Frames that were due and missed.", dropped},
    {"plays_total", "counter", "Slides shown.", plays},
    {"output_connected", "gauge", "Whether the display is connected.", connected},
    {"output_powered", "gauge", "Whether the display is on.", powered},
    {"output_frame_rate_hertz", "gauge", "The rate at which motion is drawn.", frame_rate},
    {"output_detail_reduced", "gauge", "Whether moving pictures are drawn with less detail.",
     detail_reduced},
};

static void add_histogram(GString *text, const struct screen *screen) {
    const struct output_stats *stats = &screen->output->stats;
    uint64_t count = 0;
    for (size_t i = 0; i <= RENDER_TIME_BUCKETS; i++) {
        g_autofree char *bound =
            i < RENDER_TIME_BUCKETS
                ? g_strdup_printf(",le=\"%g\"", usec_to_seconds(render_time_bounds[i]))
                : g_strdup(",le=\"+Inf\"");
        count += stats->render_times[i];
        add_sample(text, "render_seconds_bucket", screen, bound, (double)count);
    }
    add_sample(text, "render_seconds_sum", screen, "", usec_to_seconds(stats->render_time_total));
    add_sample(text, "render_seconds_count", screen, "", (double)count);
}

static void add_screens(GString *text, const struct screens *screens) {
    for (size_t m = 0; m < G_N_ELEMENTS(screen_metrics); m++) {
        describe(text, screen_metrics[m].name, screen_metrics[m].type, screen_metrics[m].help);
        for (size_t i = 0; i < screens_count(screens); i++)
            add_sample(text, screen_metrics[m].name, screens_at(screens, i), "",
                       screen_metrics[m].read(screens_at(screens, i)));
    }
    describe(text, "render_seconds", "histogram", "Time taken to draw a frame.");
    for (size_t i = 0; i < screens_count(screens); i++) {
        const struct screen *screen = screens_at(screens, i);
        if (screen->output)
            add_histogram(text, screen);
    }
}

void metrics_report(const struct status_sources *sources, const struct request *request) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *problems = status_problems(sources);
    describe(text, "build_info", "gauge", "The version that is running.");
    g_string_append(text, "swelter_build_info{version=\"" SWELTER_VERSION "\"} 1\n");
    add_plain(text, "start_time_seconds", "When the daemon started, in Unix time.",
              usec_to_seconds(screens_moment(sources->screens, sources->started).wall));
    add_plain(text, "config_loaded", "Whether the config on disk is the one that plays.",
              !config_current(sources->config)->failure);
    add_plain(text, "problems", "Problems listed by the status verb.",
              (double)json_array_size(problems));
    add_plain(text, "alert_active", "Whether an alert is up.",
              alerts_current(sources->alerts) != NULL);
    add_plain(text, "load_failures_total", "Slides and overlays that could not be loaded.",
              (double)screens_load_failures(sources->screens));
    add_plain(text, "worker_restarts_total", "Workers that crashed or were stopped at a limit.",
              (double)worker_death_count());
    add_screens(text, sources->screens);
    json_decref(problems);
    reply_succeed(request->reply, json_pack("{s:o}", "text", json_text(text->str)));
}
