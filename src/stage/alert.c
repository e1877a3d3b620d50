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
    if (!alert || !is_same_slide(alert->slide, state->order.entry))
        failure_clear(&state->slide_failure);
    sheet_order_finish(&state->order);
    state->active = alert != NULL;
    if (alert) {
        struct sheet_order order = {
            .playlist = alert->playlist,
            .entry = alert->slide,
            .card = {.style = CARD_ALERT, .title = (char *)alert->text},
        };
        state->order = sheet_order_copy(&order);
        return;
    }
    failure_clear(&state->card_failure);
    if (state->sheet)
        stage_begin_showing(stage);
    g_clear_pointer(&state->sheet, sheet_unref);
}

static void put_up(struct stage *stage, struct sheet *sheet) {
    sheet_unref(stage->alert.sheet);
    stage->alert.sheet = sheet;
    sheet->began = stage->moment.now;
    sheet->zoom_length = sheet->order.entry ? sheet->order.entry->spec->duration : 0;
    stage_begin_showing(stage);
}

static void note_failure(struct stage *stage, enum error_kind kind, const char *why) {
    struct alert_state *state = &stage->alert;
    if (failure_note(&state->slide_failure, kind, why, stage->moment.now))
        problems_report(stage, stage_problem_of(state->order.entry, &state->slide_failure));
}

static void check_clip(struct stage *stage, struct sheet *sheet) {
    if (clip_failure(sheet->clip))
        note_failure(stage, clip_failure_kind(sheet->clip), clip_failure(sheet->clip));
    else if (stall_detected(sheet_order_label(&sheet->order)))
        note_failure(stage, ERROR_PASSING, NOT_ANSWERING);
    sheet->clip_has_failed = stage->alert.slide_failure.message != NULL;
}

static void update_slide(struct stage *stage) {
    struct alert_state *state = &stage->alert;
    struct sheet_order order = stage_order_for(stage, state->order.playlist, state->order.entry);
    struct failure *failure = &state->slide_failure;
    usec now = stage->moment.now;
    if (!failure->message && sheet_fills(state->sheet, &order) && !state->sheet->clip_has_failed) {
        if (state->sheet->clip)
            check_clip(stage, state->sheet);
        return;
    }
    if (failure->message && !failure_is_due(failure, now) && !loader_find(&state->loader, &order))
        return;

    struct placeholder_values values = stage_values(stage, order.entry->name);
    struct load *load = loader_want(&state->loader, &order, &values, now, true);
    if (load->sheet && load->sheet->error) {
        note_failure(stage, error_kind_of(load->sheet->error), load->sheet->error->message);
        loader_drop(&state->loader, load);
    } else if (load->sheet) {
        /* The pause stays, so that a clip that always breaks off is tried less and less. */
        g_clear_pointer(&failure->message, g_free);
        failure_clear(&state->card_failure);
        put_up(stage, loader_take(&state->loader, load));
    } else if (!failure->message && stall_detected(sheet_order_label(&order))) {
        note_failure(stage, ERROR_PASSING, NOT_ANSWERING);
    } else if (!failure->message && now - load->started >= SLIDE_PATIENCE) {
        note_failure(stage, ERROR_PASSING, "slow to load, so the alert's words stand in for it");
    }
}

void alert_update(struct stage *stage) {
    struct alert_state *state = &stage->alert;
    if (state->order.entry)
        update_slide(stage);
    if (state->active && (!state->order.entry || state->slide_failure.message)) {
        struct sheet *card = card_fetch(stage, &state->loader, &state->card_failure,
                                        &state->order.card, state->sheet);
        if (card)
            put_up(stage, card);
    }
    usec now = stage->moment.now;
    if (loader_sweep(&state->loader))
        stage_wake_by(stage, now + STALL_CHECK);
    stage_wake_by(stage, failure_next_retry(&state->slide_failure, now));
    stage_wake_by(stage, failure_next_retry(&state->card_failure, now));
}
