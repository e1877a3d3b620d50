#include "cli/render_job.h"

#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/recording.h"
#include "cli/show_scope.h"
#include "media/load.h"
#include "stage/offline_stage.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define PROGRESS_INTERVAL (250 * USEC_PER_MSEC)

struct outcome {
    const char *config;
    GHashTable *printed;
    bool failed;
};

static void print_problems(const GPtrArray *problems, struct outcome *outcome) {
    problems_print(problems, outcome->printed);
    outcome->failed = outcome->failed || problems_first_error(problems);
}

/* A stray file in a folder is skipped, as on screen. One that the config names is an error. */
static void on_problem(void *data, const struct stage_problem *problem) {
    struct outcome *outcome = data;
    g_autoptr(GPtrArray) problems = problems_create();
    problems_add(problems, problem->in_folder ? SEVERITY_WARNING : SEVERITY_ERROR, outcome->config,
                 problem->place, "%s: %s", problem->file, problem->message);
    print_problems(problems, outcome);
}

static void require_file(struct outcome *outcome, const char *path, struct place place) {
    g_autofree char *found = path ? path_find(path) : NULL;
    if (found && access(found, R_OK) < 0)
        on_problem(outcome, &(struct stage_problem){
                                .file = path, .message = g_strerror(errno), .place = place});
}

/* A missing file fails the render even if its slide is not among the frames asked for. */
static void require_files(struct outcome *outcome, const struct playlist *playlist) {
    for (size_t i = 0; i < playlist->count; i++) {
        const struct entry *entry = &playlist->entries[i];
        const struct slide_spec *spec = entry->spec;
        if (!entry->folder)
            require_file(outcome, entry->path, spec->place);
        for (int kind = 0; kind < MAP_KIND_COUNT; kind++)
            require_file(outcome, spec->maps[kind].path, spec->maps[kind].place);
        for (size_t k = 0; k < spec->overlays.count; k++) {
            const struct overlay_spec *overlay = &spec->overlays.items[k];
            struct overlay_files files = overlay_files(overlay);
            for (const char **path = files.paths; *path; path++)
                require_file(outcome, *path, overlay->place);
        }
    }
}

int64_t render_job_frames_in(const struct render_job *job, usec length) {
    return MAX(1, (int64_t)ceil(((double)length * job->fps / USEC_PER_SEC) - 1e-3));
}

/* Rounded up, so that what moves a whole pixel each frame has done so. */
static usec frame_time(const struct render_job *job, int64_t index) {
    return (usec)ceil((double)index * USEC_PER_SEC / job->fps);
}

static void show_progress(int64_t done, int64_t total, usec *shown_at) {
    usec now = clock_monotonic();
    if (total == 1 || !isatty(STDERR_FILENO) ||
        (done < total && now - *shown_at < PROGRESS_INTERVAL))
        return;
    *shown_at = now;
    (void)fprintf(stderr, "\rframe %" PRId64 " of %" PRId64 "%s", done, total,
                  done < total ? "" : "\n");
}

static bool record(const struct render_job *job, struct offline_stage *offline, struct image *image,
                   const struct outcome *outcome, GError **error) {
    int64_t frames =
        job->frames ? job->frames : render_job_frames_in(job, offline_stage_loop_length(offline));
    struct compositor *compositor = compositor_create(job->renderer);
    struct recording *recording = recording_create(job->out, job->fps);
    struct frame frame = image_frame(image);
    usec progress_at = clock_monotonic();
    bool going = true;
    for (int64_t index = 0; going && index < frames; index++) {
        struct scene scene;
        offline_stage_scene(offline, frame_time(job, index), &scene);
        if (job->has_pointer) {
            scene.pointer_x = job->pointer.x;
            scene.pointer_y = job->pointer.y;
            scene.steering = 1;
        }
        compositor_draw(compositor, &scene, &frame);
        frame.age = 1;
        going = !outcome->failed && recording_add(recording, image, error);
        show_progress(index + 1, frames, &progress_at);
    }
    going = going && recording_end(recording, error);
    recording_destroy(recording);
    compositor_destroy(compositor);
    return going;
}

/* What the viewer sees: `rotate` swaps the default size and turns nothing. */
static struct view upright_view(const struct render_job *job, struct screen_spec screen) {
    bool sideways = screen.rotate % 180 != 0;
    screen.rotate = 0;
    if (job->width > 0)
        return screen_view(&screen, job->width, job->height, 0);
    return screen_view(&screen, sideways ? 1080 : 1920, sideways ? 1920 : 1080, 0);
}

/* An output with no settings of its own mirrors the show, so a wrong name looks like success. */
static void warn_of_unknown_output(const struct show *show, const char *output) {
    if (!output || show->output_count == 0 || show_screen(show, output) != &show->display)
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < show->output_count; i++)
        g_ptr_array_add(names, show->outputs[i].output);
    const char *nearest = text_nearest(output, (const char *const *)names->pdata, names->len);
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    g_autofree char *hint = nearest ? g_strdup_printf("did you mean \"%s\"?", nearest)
                                    : g_strdup_printf("it has %s", list);
    log_warning("the config has no output \"%s\", so this is the main show; %s", output, hint);
}

static void note_display_off(const struct render_job *job, const struct screen_spec *screen,
                             struct scope *scope) {
    struct local_time local = local_time_at(job->clock);
    local.known |= job->has_clock;
    /* The daemon keeps the display on until the clock is set. */
    if ((!local.known && when_uses_clock(screen->when)) || when_holds(screen->when, &local, scope))
        return;
    log_info("note: the display is off at %02d:%02d by its \"when\"; this is what it would show if "
             "it were on",
             local.minute / 60, local.minute % 60);
}

static bool check_first_slide(const struct render_job *job, const struct show_files *files,
                              const struct screen_spec *screen, GError **error) {
    g_autoptr(GPtrArray) named = show_files_find(files, screen, job->zone);
    g_autoptr(GPtrArray) zones = show_files_list_zones(files, screen);
    struct playlist *other = NULL;
    if (playlists_find(named, job->slide, NULL))
        return true;
    if (named->len == 0) {
        g_autofree char *message = playlists_describe_unknown_zone(zones, job->zone);
        return refuse(error, "%s", message);
    }
    if (playlists_find(zones, job->slide, &other))
        return refuse(error, SLIDE_IS_IN_ZONE, job->slide, playlist_zone_name(other));
    return refuse(error, "no slide named \"%s\"; `swelter check` lists them", job->slide);
}

static bool render_screen(const struct render_job *job, struct show_files *files,
                          struct scope *scope, struct outcome *outcome, GError **error) {
    const struct screen_spec *screen = show_screen(files->show, job->output);
    struct offline_plan plan = {
        .setup = {.view = upright_view(job, *screen), .files = files, .screen = screen},
        .renderer = job->renderer,
        .scope = scope,
        .cache = job->cache,
        .first_slide = job->slide,
        .first_zone = job->zone,
        .first_frame = job->at,
        .clock = job->clock,
        .clock_given = job->has_clock,
        .problem = on_problem,
        .data = outcome,
    };
    if (job->slide && !check_first_slide(job, files, screen, error))
        return false;
    note_display_off(job, screen, scope);

    struct image image =
        image_layout(plan.setup.view.tile.width, plan.setup.view.tile.height, 4, 0);
    struct offline_stage *offline = image_allocate(&image) ? offline_stage_create(&plan) : NULL;
    bool done = offline ? record(job, offline, &image, outcome, error)
                        : refuse(error, "cannot start: %s", g_strerror(errno));
    offline_stage_destroy(offline);
    image_finish(&image);
    return done;
}

bool render_job_run(const struct render_job *job) {
    g_autoptr(GPtrArray) problems = problems_create();
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct outcome outcome = {job->show_path, printed, false};
    struct show *show = show_load(job->show_path, problems);
    print_problems(problems, &outcome);
    if (!show)
        return false;
    warn_of_unknown_output(show, job->output);

    struct worker *worker = worker_create();
    struct file_source source = load_file_source(worker);
    struct scope_request request = {.show = show,
                                    .variables = job->variables,
                                    .cache = job->cache,
                                    .clock = job->clock,
                                    .stale_clock = job->clock};
    g_autoptr(Scope) scope = show_scope_read(&request, worker, problems);
    print_problems(problems, &outcome);
    struct show_files *files = show_files_create(show);
    show_files_add_screen(files, show_screen(show, job->output), &source);
    worker_destroy(worker);
    for (guint i = 0; i < files->playlists->len; i++) {
        const struct playlist *playlist = files->playlists->pdata[i];
        print_problems(playlist->problems, &outcome);
        require_files(&outcome, playlist);
    }

    g_autoptr(GError) error = NULL;
    bool done = !outcome.failed && render_screen(job, files, scope, &outcome, &error);
    if (error)
        log_error("%s", error->message);
    show_files_unref(files);
    show_unref(show);
    return done;
}
