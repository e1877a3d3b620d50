/* The options of `swelter render`. */
#include "cli/render.h"

#include "base/placeholder.h"
#include "cli/options.h"
#include "cli/recording.h"
#include "cli/render_job.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_FPS 60
#define MAX_FPS 1000
/* Viewers slow down any GIF frame shorter than a fiftieth of a second. */
#define MAX_GIF_FPS 50

struct words {
    char *out, *size, *at, *frames, *length, *fps, *output, *zone, *slide, *pointer, *clock;
    char **assignments;
};

static bool read_number(const char *text, double least, double most, double *number) {
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && *number >= least && *number <= most;
}

static bool read_pointer(const char *text, struct point *pointer) {
    if (!text)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, ",", 3);
    if (g_strv_length(parts) == 2 && read_number(parts[0], 0, 1, &pointer->x) &&
        read_number(parts[1], 0, 1, &pointer->y))
        return true;
    return options_refuse("--pointer takes X,Y, each from 0 to 1, not \"%s\"", text);
}

static bool read_timing(const struct words *words, enum recording_kind kind,
                        struct render_job *job) {
    double max_fps = kind == RECORDING_GIF ? MAX_GIF_FPS : MAX_FPS;
    job->fps = MIN(DEFAULT_FPS, max_fps);
    if (words->fps && !read_number(words->fps, 0.01, max_fps, &job->fps))
        return options_refuse("--fps takes a number from 0.01 to %g for this format", max_fps);
    if (words->frames && words->length)
        return options_refuse("give --frames or --length, not both");
    job->frames = kind == RECORDING_PNG ? 1 : 0;
    if (words->frames &&
        !g_ascii_string_to_signed(words->frames, 10, 1, G_MAXINT, &job->frames, NULL))
        return options_refuse("--frames takes a whole number from 1 up");
    usec length = 0;
    if (!options_time("--length", words->length, &length))
        return false;
    if (words->length)
        job->frames = render_job_frames_in(job, length);
    if (kind == RECORDING_PNG && job->frames > 1)
        return options_refuse("several frames need a numbered name, such as frame-%%04d.png");
    return options_time("--at", words->at, &job->at);
}

static bool read_words(const struct words *words, struct render_job *job) {
    if (!job->show_path || !words->out)
        return options_refuse("render needs a show and a file: swelter render SHOW -o OUT");
    enum recording_kind kind = recording_kind_of(words->out);
    if (kind == RECORDING_UNKNOWN)
        return options_refuse("-o takes x.png, x-%%04d.png, x.gif, x.y4m or -, not \"%s\"",
                              words->out);
    if (g_str_equal(words->out, "-") && isatty(STDOUT_FILENO))
        return options_refuse("-o - writes video; add `| mpv -` to watch it");
    if (!options_variables(words->assignments, job->variables))
        return false;
    job->out = words->out;
    job->output = words->output;
    if (words->zone && !words->slide)
        return options_refuse("--zone says where the slide of --slide is; give both");
    job->zone = words->zone;
    job->slide = words->slide;
    job->has_pointer = words->pointer != NULL;
    job->has_clock = words->clock != NULL;
    return read_timing(words, kind, job) && options_size(words->size, &job->width, &job->height) &&
           read_pointer(words->pointer, &job->pointer) && options_clock(words->clock, &job->clock);
}

int render_main(char **argv) {
    struct words words = {0};
    /* Read as file names, so that GLib passes the bytes on whatever the locale. */
    const GOptionArg raw = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"out", 'o', 0, raw, &words.out, "x.png, x-%04d.png, x.gif, x.y4m, or - for Y4M", "OUT"},
        {"size", 0, 0, raw, &words.size, "As the viewer sees it (1920x1080)", "WxH"},
        {"at", 0, 0, raw, &words.at, "Time of the first frame (0)", "TIME"},
        {"frames", 0, 0, raw, &words.frames, "How many frames (one loop; one for x.png)", "N"},
        {"length", 0, 0, raw, &words.length, "How long, instead of --frames", "TIME"},
        {"fps", 0, 0, raw, &words.fps, "Frames a second (60; 50 for a GIF)", "N"},
        {"output", 0, 0, raw, &words.output, "Use this connector's settings", "NAME"},
        {"slide", 0, 0, raw, &words.slide, "Start the show with this slide", "NAME"},
        {"zone", 0, 0, raw, &words.zone, "The zone that has that slide", "NAME"},
        {"pointer", 0, 0, raw, &words.pointer, "Hold the parallax here, from 0 to 1", "X,Y"},
        {"clock", 0, 0, raw, &words.clock, "Date and time of the first frame (now)", "ISO8601"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words.assignments, "Set a variable",
         "NAME=VALUE"},
        {0},
    };
    struct usage usage = {.command = "render",
                          .arguments = "SHOW -o OUT",
                          .summary = "Draw a show into files.",
                          .entries = entries,
                          .draws = true,
                          .max_arguments = 1};
    struct common_options common = {0};
    struct render_job job = {.clock = clock_wall(), .variables = variables_create()};
    int status = EXIT_USAGE;
    if (options_parse(&usage, argv, &common)) {
        job.show_path = common.show;
        job.cache = common.cache;
        job.renderer = common.renderer;
        if (read_words(&words, &job))
            status = render_job_run(&job) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    for (const GOptionEntry *entry = entries; entry->arg == raw; entry++)
        g_free(*(char **)entry->arg_data);
    g_strfreev(words.assignments);
    g_hash_table_unref(job.variables);
    options_finish(&common);
    return status;
}
