#include "web/manage/trial.h"

#include "web/manage/error.h"

#include <string.h>

struct stand_in {
    const char *text;
    char *path;
};

static struct listing *list_includes(void *data, const char *path, enum listing_mode mode) {
    struct stand_in *settings = data;
    if (mode != LIST_TEXT)
        return NULL;
    struct listing *listing = listing_source_direct(NULL, path, mode);
    if (!settings->path && g_str_has_suffix(path, "/" SETTINGS_NAME))
        settings->path = g_strdup(path);
    if (g_strcmp0(path, settings->path) == 0) {
        g_bytes_unref(listing->text);
        listing->text = g_bytes_new(settings->text, strlen(settings->text));
    }
    return listing;
}

static struct show *load(const struct show *show, struct stand_in *settings, GError **error) {
    g_autoptr(GPtrArray) problems = problems_create();
    const char *text = show->text ? show->text : "";
    struct show *tried =
        show_parse_with(show->path, text, strlen(text),
                        (struct show_parts){.list = list_includes, .data = settings}, problems);
    if (!tried)
        (void)manage_refuse(error, MANAGE_BAD_SETTINGS, "The screen would refuse this: %s",
                            problems_first_error(problems)->message);
    return tried;
}

char *trial_find_settings(const struct show *show) {
    struct stand_in settings = {.text = ""};
    show_unref(load(show, &settings, NULL));
    return settings.path;
}

struct show *trial_load(const struct show *show, const char *settings, GError **error) {
    struct stand_in stand_in = {.text = settings};
    struct show *tried = load(show, &stand_in, error);
    g_free(stand_in.path);
    return tried;
}

static bool has_zones(const struct slide_list *slides) {
    for (size_t i = 0; i < slides->count; i++) {
        if (slides->items[i].zones)
            return true;
    }
    return false;
}

/* A layout moves the slides into a zone, and nothing else may be left on the screen. */
static bool takes_layout(const struct show *show, const struct screen_spec *screen) {
    const struct slide_list *slides = screen->slides;
    return slides == show->display.slides && slides->count > 0 && !has_zones(slides) &&
           !has_zones(&show->fallback) && screen->zones->count == 1 &&
           g_str_equal(screen->zones->items->name, "trial");
}

/* Some slides may have their own. */
static bool takes_transition(const struct screen_spec *one, const struct screen_spec *other) {
    for (size_t i = 0; i <= MIN(one->zones->count, other->zones->count); i++) {
        const struct zone_spec *zone = i > 0 ? &one->zones->items[i - 1] : NULL;
        const struct slide_list *a = zone ? &zone->slides : one->slides;
        const struct slide_list *b = zone ? &other->zones->items[i - 1].slides : other->slides;
        for (size_t k = 0; k < MIN(a->count, b->count); k++) {
            if (!a->items[k].is_backdrop &&
                a->items[k].transition.type != b->items[k].transition.type)
                return true;
        }
    }
    return false;
}

/* What differs between these two, the settings decide. */
static const char *const probes[] = {
    "{display: {rotate: 90, when: {hours: 07:00-08:00}}, zones: {trial: {}},"
    " defaults: {transition: {type: fade}}}",
    "{display: {rotate: 180}, zones: {trial: {}}, defaults: {transition: {type: cut}}}",
};

json_t *trial_find_outranked(const struct show *show) {
    struct show *one = trial_load(show, probes[0], NULL),
                *other = trial_load(show, probes[1], NULL);
    bool layout = false, rotate = false, hours = false, transition = false;
    for (size_t i = 0; one && other && i <= MIN(one->output_count, other->output_count); i++) {
        const struct screen_spec *a = i > 0 ? &one->outputs[i - 1] : &one->display;
        const struct screen_spec *b = i > 0 ? &other->outputs[i - 1] : &other->display;
        layout |= !takes_layout(one, a);
        rotate |= a->rotate == b->rotate;
        hours |= !a->when || b->when;
        transition |= a->slides->count + a->zones->count > 1 && !takes_transition(a, b);
    }
    show_unref(one);
    show_unref(other);
    return json_pack("[s*, s*, s*, s*]", layout ? "layout" : NULL, rotate ? "rotate" : NULL,
                     hours ? "hours" : NULL, transition ? "transition" : NULL);
}
