#include "stage/alert_view.h"

#include "stage/card.h"
#include "stage/stall.h"

#define SLIDE_TIMEOUT (1500 * USEC_PER_MSEC)

void alert_view_init(struct alert_view *alert, struct stage_context *context,
                     const struct slide_zone_hooks *zones) {
    *alert = (struct alert_view){
        .context = context, .zones = zones, .updater = context_make_updater(context)};
    context_init_loader(context, &alert->loader);
}

void alert_view_finish(struct alert_view *alert) {
    alert_view_set(alert, NULL);
    loader_finish(&alert->loader);
    part_updater_finish(&alert->updater);
    arrangement_finish(&alert->arrangement);
}

void alert_view_retry(struct alert_view *alert) {
    failure_retry_now(&alert->card_failure);
    failure_retry_now(&alert->slide_failure);
    loaded_slide_retry_parts(alert->loaded);
}

const struct entry *alert_view_zone_owner(const struct entry *slide) {
    return slide && slide->spec->own_zones ? slide : NULL;
}

static bool is_same_slide(const struct entry *a, const struct entry *b) {
    return a && b && a->spec == b->spec && a->files.stamp == b->files.stamp &&
           g_str_equal(a->name, b->name);
}

void alert_view_set(struct alert_view *alert, const struct stage_alert *wanted) {
    if (!wanted || !is_same_slide(wanted->slide, alert->key.entry))
        failure_clear(&alert->slide_failure);
    load_key_finish(&alert->key);
    alert->active = wanted != NULL;
    if (wanted) {
        struct load_key key = {
            .playlist = wanted->playlist,
            .entry = wanted->slide,
            .card = {.style = CARD_ALERT, .title = (char *)wanted->text},
        };
        alert->key = load_key_copy(&key);
        return;
    }
    failure_clear(&alert->card_failure);
    g_clear_pointer(&alert->loaded, loaded_slide_unref);
}

static void put_up(struct alert_view *alert, struct loaded_slide *loaded) {
    loaded_slide_unref(alert->loaded);
    alert->loaded = loaded;
    loaded->began = alert->context->moment.now;
    loaded->zoom_length = loaded->key.entry ? loaded->key.entry->spec->duration : 0;
    loaded->turns_pages = true;
    alert->serial = showing_next_serial();
}

static void note_failure(struct alert_view *alert, enum error_kind kind, const char *why) {
    if (failure_note(&alert->slide_failure, kind, why, alert->context->moment.now))
        context_report(alert->context,
                       stage_problem_of(NULL, alert->key.entry, &alert->slide_failure));
}

static void check_clip(struct alert_view *alert, struct loaded_slide *loaded) {
    if (clip_failure(loaded->clip))
        note_failure(alert, clip_failure_kind(loaded->clip), clip_failure(loaded->clip));
    else if (stall_detected(load_key_label(&loaded->key)))
        note_failure(alert, ERROR_PASSING, NOT_ANSWERING);
    loaded->clip_has_failed = alert->slide_failure.message != NULL;
}

static void update_slide(struct alert_view *alert, const struct view *view, struct rect drawn) {
    struct load_key key = load_key_of_slide(alert->key.playlist, alert->key.entry, view, drawn);
    struct failure *failure = &alert->slide_failure;
    usec now = alert->context->moment.now;
    if (!failure->message && loaded_slide_fills(alert->loaded, &key) &&
        !alert->loaded->clip_has_failed) {
        if (alert->loaded->clip)
            check_clip(alert, alert->loaded);
        return;
    }
    if (failure->message && !failure_is_due(failure, now) && !loader_find(&alert->loader, &key))
        return;

    struct placeholder_values values = context_values(alert->context, key.entry->name);
    struct load *load = loader_want(&alert->loader, &key, &values, now, true);
    if (load->loaded && load->loaded->error) {
        note_failure(alert, error_kind_of(load->loaded->error), load->loaded->error->message);
        loader_drop(&alert->loader, load);
    } else if (load->loaded) {
        struct cue cue = {.entry = alert_view_zone_owner(key.entry)};
        if (alert->zones->prepare(alert->zones->data, &cue) == USEC_NEVER)
            return;
        /* The pause stays, so that a clip that always breaks off is tried less and less. */
        g_clear_pointer(&failure->message, g_free);
        failure_clear(&alert->card_failure);
        put_up(alert, loader_take(&alert->loader, load));
    } else if (!failure->message && stall_detected(load_key_label(&key))) {
        note_failure(alert, ERROR_PASSING, NOT_ANSWERING);
    } else if (!failure->message && now - load->started >= SLIDE_TIMEOUT) {
        note_failure(alert, ERROR_PASSING, "slow to load, so the alert's words stand in for it");
    }
}

void alert_view_update(struct alert_view *alert, const struct view *view, struct rect drawn) {
    if (alert->key.entry)
        update_slide(alert, view, drawn);
    if (alert->active && (!alert->key.entry || alert->slide_failure.message)) {
        struct load_key key = {.card = alert->key.card, .view = *view, .drawn = drawn};
        struct loaded_slide *card =
            card_fetch(alert->context, &alert->loader, &alert->card_failure, &key, alert->loaded);
        if (card)
            put_up(alert, card);
    }
    usec now = alert->context->moment.now;
    if (loader_sweep(&alert->loader))
        context_wake_by(alert->context, now + STALL_CHECK);
    context_wake_by(alert->context, failure_next_retry(&alert->slide_failure, now));
    context_wake_by(alert->context, failure_next_retry(&alert->card_failure, now));
    context_update_parts(alert->context, &alert->updater,
                         &(struct updated_slides){.visible = {alert->loaded}});
}

struct scene_layer alert_view_arrange(struct alert_view *alert, usec time, usec *wake) {
    const struct loaded_slide *loaded = alert->loaded;
    struct scene_layer layer = {
        .view = loaded->key.view,
        .slide = arrangement_make(&alert->arrangement, alert->context, loaded, time, wake)};
    if (alert_view_zone_owner(loaded->key.entry))
        alert->zones->arrange(alert->zones->data, loaded->key.entry, time, &layer.slide, wake);
    if (arrangement_found_failure(loaded))
        *wake = time;
    return layer;
}

void alert_view_list_problems(const struct alert_view *alert, GArray *problems) {
    stage_problems_add(problems, NULL, alert->key.entry, &alert->slide_failure);
    stage_problems_add(problems, NULL, NULL, &alert->card_failure);
    stage_problems_add_parts(problems, alert->loaded);
}
