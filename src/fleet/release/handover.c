#include "fleet/release/handover.h"

#include "fleet/operator.h"
#include "show/show.h"

#include <string.h>
#include <sys/stat.h>

#define CALL_PATIENCE (30 * USEC_PER_SEC)
#define SLIDE_PATIENCE (30 * USEC_PER_SEC)
#define SLIDE_INTERVAL (50 * USEC_PER_MSEC)

/* Reads the daemon's config as if the swap had been made. */
struct trial {
    struct stat file; /* show.yaml */
    GBytes *text;
    char *path; /* by which the config has asked for it; NULL if it has not */
    bool is_partial;
};

struct answer {
    json_t *reply;
    GError **error;
    bool has_come;
};

static void take_answer(void *data, json_t *reply, const GError *error) {
    struct answer *answer = data;
    answer->reply = json_incref(reply);
    answer->has_come = true;
    if (error)
        g_propagate_error(answer->error, g_error_copy(error));
}

static bool has_come(void *answer) {
    return ((struct answer *)answer)->has_come;
}

/* Takes over `request`. */
static json_t *call(struct daemon_link *daemon, json_t *request, GError **error) {
    struct answer answer = {.error = error};
    daemon_link_call(daemon, request, CALL_PATIENCE, take_answer, &answer);
    operator_wait(has_come, &answer, USEC_NEVER);
    return answer.reply;
}

static json_t *ask(struct daemon_link *daemon, const char *command, GError **error) {
    return call(daemon, json_pack("{s:s}", "command", command), error);
}

static struct listing *list_on_trial(void *data, const char *path, enum listing_mode mode) {
    struct trial *trial = data;
    struct listing *listing = listing_source_direct(NULL, path, mode);
    if (mode != LIST_CONFIG && mode != LIST_TEXT)
        return listing;
    /* The daemon is another user, and may read what the agent cannot. */
    trial->is_partial |= listing->problems->len > 0 && !listing->is_absent;
    struct stat status;
    if (listing->text && stat(path, &status) == 0 && status.st_dev == trial->file.st_dev &&
        status.st_ino == trial->file.st_ino) {
        g_bytes_unref(listing->text);
        listing->text = g_bytes_ref(trial->text);
        trial->path = trial->path ? trial->path : g_strdup(path);
    }
    return listing;
}

static struct show *load_on_trial(struct trial *trial, const char *path, GPtrArray *problems) {
    g_autoptr(Listing) config = list_on_trial(trial, path, LIST_CONFIG);
    return show_from_listing(path, config,
                             (struct show_parts){.list = list_on_trial, .data = trial}, problems);
}

static void clear_if_found(void *data, struct show_item item) {
    const struct slide_spec **sought = data;
    if (*sought && item.slide && g_strcmp0(item.slide->path, (*sought)->path) == 0 &&
        item.slide->place.line == (*sought)->place.line &&
        item.slide->place.column == (*sought)->place.column)
        *sought = NULL;
}

static bool has_slides_of_release(struct trial *trial, const struct show *whole) {
    g_autoptr(GPtrArray) ignored = problems_create();
    struct show *alone = load_on_trial(trial, trial->path, ignored);
    const struct slide_spec *first =
        alone && alone->display.slides->count > 0 ? alone->display.slides->items : NULL;
    show_visit(whole, clear_if_found, (void *)&first);
    show_unref(alone);
    return !first;
}

static bool judge(struct trial *trial, const char *config, const char *own, GError **error) {
    g_autoptr(GPtrArray) problems = problems_create();
    struct show *show = load_on_trial(trial, config, problems);
    bool is_loaded = show != NULL;
    bool plays = show && trial->path && has_slides_of_release(trial, show);
    show_unref(show);
    if (plays || trial->is_partial)
        return true;
    if (!is_loaded) {
        g_autofree char *line = problem_format(problems_first_error(problems));
        return refuse_as(error, ERROR_PASSING, "the box's own config does not load with it: %s",
                         line);
    }
    if (trial->path)
        return refuse_as(error, ERROR_PASSING,
                         "the \"slides\" in %s outrank those of the release; remove them", config);
    return refuse_as(error, ERROR_PASSING,
                     "%s does not play releases; replace its slides with \"include: %s\"", config,
                     own);
}

bool handover_check(struct daemon_link *daemon, struct installed *installed, GError **error) {
    json_auto_t *status = ask(daemon, "status", NULL);
    const char *config = json_string_value(json_object_get(status, "show"));
    if (config && strlen(config) < sizeof installed->config)
        g_strlcpy(installed->config, config, sizeof installed->config);
    g_autofree char *own = g_build_filename(installed->folder, INSTALLED_SHOW, NULL);
    struct trial trial = {0};
    if (!*installed->config || stat(own, &trial.file) < 0)
        return true;
    g_autoptr(GBytes) text = installed_show(installed, error);
    trial.text = text;
    bool fits = text && judge(&trial, installed->config, own, error);
    g_free(trial.path);
    return fits;
}

/* `shown` is the status, or one of its zones, which has the name `zone`. */
static bool is_from_new_show(struct daemon_link *daemon, json_t *shown, json_t *zone) {
    json_t *name = json_object_get(shown, "slide");
    if (!json_is_string(name))
        return true;
    json_auto_t *list =
        call(daemon, json_pack("{s:s, s:O*}", "command", "list", "zone", zone), NULL);
    json_t *slides = json_object_get(list, "slides");
    bool can_play = false;
    for (size_t i = 0; i < json_array_size(slides); i++) {
        json_t *slide = json_array_get(slides, i);
        if (json_equal(json_object_get(slide, "name"), name))
            return true;
        can_play |= json_is_false(json_object_get(slide, "skipped"));
    }
    /* The fallback's slides are not listed. */
    return list && !can_play;
}

bool handover_is_held(const json_t *status) {
    json_t *outputs = json_object_get(status, "outputs");
    return json_is_object(json_object_get(status, "alert")) ||
           json_is_false(json_object_get(json_array_get(outputs, 0), "power"));
}

/* The old slides stay up until new ones have been decoded. */
static bool shows_new_slides(struct daemon_link *daemon) {
    json_auto_t *status = ask(daemon, "status", NULL);
    if (handover_is_held(status))
        return true;
    json_t *zones = json_object_get(status, "zones");
    for (size_t i = 0; i < json_array_size(zones); i++) {
        json_t *zone = json_array_get(zones, i);
        if (json_is_true(json_object_get(zone, "visible")) &&
            !is_from_new_show(daemon, zone, json_object_get(zone, "name")))
            return false;
    }
    return is_from_new_show(daemon, status, NULL);
}

bool handover_finish(struct daemon_link *daemon, GError **error) {
    g_autoptr(GError) failure = NULL;
    json_auto_t *reply = ask(daemon, "reload", &failure);
    if (!reply)
        return refuse_as(error, ERROR_PASSING, "it is installed, but has not been loaded: %s",
                         failure->message);
    usec deadline = clock_monotonic() + SLIDE_PATIENCE;
    while (!shows_new_slides(daemon) && clock_monotonic() < deadline)
        g_usleep(SLIDE_INTERVAL);
    return true;
}
