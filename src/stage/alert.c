/* The alert: its slide while that works, and else its words. */
#include "stage/parts.h"
#include "stage/stall.h"

#define SLIDE_PATIENCE (1500 * USEC_PER_MSEC)

static bool is_same_slide(const struct entry *a, const struct entry *b) {
    return a && b && a->spec == b->spec && a->files.stamp == b->files.stamp &&
           g_str_equal(a->name, b->name);
}

void stage_set_alert(struct stage *stage, const struct stage_alert *alert) {
    struct alert_state *state = &stage->alert;
    if (!alert || !is_same_slide(alert->slide, state->key.entry))
        failure_clear(&state->slide_failure);
    load_key_finish(&state->key);
    state->active = alert != NULL;
    if (alert) {
        struct load_key key = {
            .playlist = alert->playlist,
            .entry = alert->slide,
            .card = {.style = CARD_ALERT, .title = (char *)alert->text},
        };
        state->key = load_key_copy(&key);
        return;
    }
    failure_clear(&state->card_failure);
    if (state->loaded)
        stage_begin_showing(stage);
    g_clear_pointer(&state->loaded, loaded_slide_unref);
}

static void put_up(struct stage *stage, struct loaded_slide *loaded) {
    loaded_slide_unref(stage->alert.loaded);
    stage->alert.loaded = loaded;
    loaded->began = stage->moment.now;
    loaded->zoom_length = loaded->key.entry ? loaded->key.entry->spec->duration : 0;
    stage_begin_showing(stage);
}

static void note_failure(struct stage *stage, enum error_kind kind, const char *why) {
    struct alert_state *state = &stage->alert;
    if (failure_note(&state->slide_failure, kind, why, stage->moment.now))
        problems_report(stage, stage_problem_of(state->key.entry, &state->slide_failure));
}

static void check_clip(struct stage *stage, struct loaded_slide *loaded) {
    if (clip_failure(loaded->clip))
        note_failure(stage, clip_failure_kind(loaded->clip), clip_failure(loaded->clip));
    else if (stall_detected(load_key_label(&loaded->key)))
        note_failure(stage, ERROR_PASSING, NOT_ANSWERING);
    loaded->clip_has_failed = stage->alert.slide_failure.message != NULL;
}

static void update_slide(struct stage *stage) {
    struct alert_state *state = &stage->alert;
    struct load_key key = stage_key_for(stage, state->key.playlist, state->key.entry);
    struct failure *failure = &state->slide_failure;
    usec now = stage->moment.now;
    if (!failure->message && loaded_slide_fills(state->loaded, &key) &&
        !state->loaded->clip_has_failed) {
        if (state->loaded->clip)
            check_clip(stage, state->loaded);
        return;
    }
    if (failure->message && !failure_is_due(failure, now) && !loader_find(&state->loader, &key))
        return;

    struct placeholder_values values = stage_values(stage, key.entry->name);
    struct load *load = loader_want(&state->loader, &key, &values, now, true);
    if (load->loaded && load->loaded->error) {
        note_failure(stage, error_kind_of(load->loaded->error), load->loaded->error->message);
        loader_drop(&state->loader, load);
    } else if (load->loaded) {
        /* The pause stays, so that a clip that always breaks off is tried less and less. */
        g_clear_pointer(&failure->message, g_free);
        failure_clear(&state->card_failure);
        put_up(stage, loader_take(&state->loader, load));
    } else if (!failure->message && stall_detected(load_key_label(&key))) {
        note_failure(stage, ERROR_PASSING, NOT_ANSWERING);
    } else if (!failure->message && now - load->started >= SLIDE_PATIENCE) {
        note_failure(stage, ERROR_PASSING, "slow to load, so the alert's words stand in for it");
    }
}

void alert_update(struct stage *stage) {
    struct alert_state *state = &stage->alert;
    if (state->key.entry)
        update_slide(stage);
    if (state->active && (!state->key.entry || state->slide_failure.message)) {
        struct loaded_slide *card = card_fetch(stage, &state->loader, &state->card_failure,
                                               &state->key.card, state->loaded);
        if (card)
            put_up(stage, card);
    }
    usec now = stage->moment.now;
    if (loader_sweep(&state->loader))
        stage_wake_by(stage, now + STALL_CHECK);
    stage_wake_by(stage, failure_next_retry(&state->slide_failure, now));
    stage_wake_by(stage, failure_next_retry(&state->card_failure, now));
}
