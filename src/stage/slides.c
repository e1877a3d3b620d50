/* Carries out the player's cues: loads each slide, puts it up and runs the transition into it. */
#include "base/log.h"
#include "stage/parts.h"

void slides_end_transition(struct stage *stage) {
    g_clear_pointer(&stage->transition, transition_plan_destroy);
    g_clear_pointer(&stage->old, sheet_unref);
}

static bool transition_runs_at(const struct stage *stage, usec time) {
    return stage->transition &&
           time < stage->slide->began + transition_plan_length(stage->transition);
}

static struct sheet_order order_for_cue(const struct stage *stage, const struct cue *cue) {
    struct sheet_order order = {.view = stage->view, .drawn = stage->drawn};
    if (cue->entry == &player_card) {
        order.card = notice_card(stage);
        return order;
    }
    order = stage_order_for(stage, stage->player.lineup.playlist, cue->entry);
    if (cue->in_phase || cue == &stage->player.current)
        order.clip_time = stage->moment.now - cue->start;
    return sheet_order_copy(&order);
}

static void report_failure(struct stage *stage, const struct entry *entry, const char *why) {
    if (player_failed(&stage->player, entry, why, &stage->moment)) {
        struct stage_problem problem = stage_problem_of(entry, why);
        stage->options.problem(stage->options.data, &problem);
    }
}

enum outcome { STILL_LOADING, LOADED, FAILED };

static enum outcome fetch(struct stage *stage, const struct cue *cue) {
    const struct entry *entry = cue->entry;
    struct sheet_order order = order_for_cue(stage, cue);
    struct placeholder_values values = stage_values(stage, entry->name);
    struct sheet *sheet = loader_fetch(&stage->slide_loader, &order, &values);
    sheet_order_finish(&order);
    if (!sheet) {
        stage->ready_at = USEC_NEVER;
        return STILL_LOADING;
    }
    if (sheet->error && entry != &player_card) {
        report_failure(stage, entry, sheet->error);
        loader_drop(&stage->slide_loader);
        return FAILED;
    }
    if (stage->ready_at == USEC_NEVER) {
        stage->ready_at = stage->moment.now;
        if (sheet->error)
            log_error("cannot draw the card: %s", sheet->error);
        if (entry != &player_card)
            player_loaded(&stage->player, entry,
                          sheet->motion == MOTION_VIDEO ? sheet->clip_length : 0);
    }
    return LOADED;
}

static struct transition_plan *plan_transition(const struct stage *stage, const struct cue *cue) {
    return transition_plan_create(&cue->entry->spec->transition, &stage->view,
                                  player_transition_seed(&stage->player, cue), cue->length);
}

/* A zoom goes on through the transition out of its slide. */
static usec zoom_length(const struct stage *stage) {
    const struct player *player = &stage->player;
    if (!player->current.entry->spec->effects.zoom.enabled || !player->upcoming.entry)
        return player->current.length;
    struct transition_plan *out = plan_transition(stage, &player->upcoming);
    usec length = player->current.length + transition_plan_length(out);
    transition_plan_destroy(out);
    return length;
}

static void put_up(struct stage *stage) {
    sheet_unref(stage->slide);
    stage->slide = loader_take(&stage->slide_loader);
    stage->slide->began = stage->player.current.start;
    stage->slide->zoom_length = zoom_length(stage);
}

/* The sheet for the next transition to start from. One that is interrupted becomes a still. */
static struct sheet *outgoing_sheet(struct stage *stage, usec start) {
    if (!stage_can_draw(stage, stage->slide))
        return NULL;
    struct scene scene;
    struct picture still = {0};
    usec wake = USEC_NEVER;
    if (transition_runs_at(stage, start)) {
        compose_slides(stage, start, &scene, &wake);
        if (renderer_freeze(stage->options.renderer, &scene, stage->drawn, &still))
            return sheet_from_still(&still, &stage->view);
    }
    return sheet_ref(stage->slide);
}

static void change_slide(struct stage *stage) {
    player_advance(&stage->player, &stage->moment, stage->ready_at);
    const struct cue *cue = &stage->player.current;
    struct sheet *outgoing = outgoing_sheet(stage, cue->start);
    slides_end_transition(stage);
    if (outgoing) {
        stage->old = outgoing;
        stage->transition = plan_transition(stage, cue);
    }
    put_up(stage);
    stage_begin_showing(stage);
}

/* The current slide's files, settings or screen have changed, or it was never loaded. */
static bool current_is_outdated(struct stage *stage) {
    const struct cue *current = &stage->player.current;
    if (!current->entry ||
        lineup_is_resting(&stage->player.lineup, current->entry, stage->moment.now))
        return false;
    struct sheet_order order = order_for_cue(stage, current);
    bool filled = sheet_fills(stage->slide, &order);
    sheet_order_finish(&order);
    return !filled;
}

/* Loads the current slide again and swaps it in where it stands. Returns whether anything changed.
 */
static bool renew_current(struct stage *stage) {
    enum outcome outcome = fetch(stage, &stage->player.current);
    if (outcome == LOADED) {
        if (!stage->slide || stage->slide->began != stage->player.current.start)
            stage_begin_showing(stage);
        put_up(stage);
    }
    return outcome != STILL_LOADING;
}

/* One step toward what the player wants. Returns whether there may be another. */
static bool step(struct stage *stage) {
    struct player *player = &stage->player;
    player_update(player, &stage->moment);
    bool blank = !stage_can_draw(stage, stage->slide);
    bool outdated = current_is_outdated(stage);
    if (blank && !outdated && player->current.entry) {
        player_cut_short(player);
        return true;
    }
    /* The loop waits under an alert, so that no slide is counted as played unseen. */
    bool due = player->upcoming.entry && player->upcoming.start <= stage->moment.now &&
               (blank || !stage->alert);
    if (outdated && (blank || !due))
        return renew_current(stage);
    if (!player->upcoming.entry || (stage->options.offline && !due)) {
        loader_drop(&stage->slide_loader);
        return false;
    }
    enum outcome outcome = fetch(stage, &player->upcoming);
    if (outcome != LOADED || !due)
        return outcome == FAILED;
    change_slide(stage);
    return true;
}

/* A clip that sets its slide's length holds its last frame once the slide's time is up. */
static void time_current(struct stage *stage) {
    const struct player *player = &stage->player;
    const struct cue *current = &player->current;
    struct sheet *sheet = stage->slide;
    if (!sheet || !current->entry)
        return;
    sheet->began = current->start;
    sheet->clip_end = USEC_NEVER;
    if (sheet->clip && player->upcoming.entry && player->upcoming.start != USEC_NEVER &&
        lineup_follows_clip(&player->lineup, current->entry)) {
        usec played = MAX(1, player->upcoming.start - current->start);
        sheet->clip_end = (played + current->length - 1) / current->length * current->length;
    }
}

static void check_clip(struct stage *stage) {
    const struct entry *entry = stage->player.current.entry;
    const char *failure =
        stage->slide && stage->slide->clip ? clip_failure(stage->slide->clip) : NULL;
    if (failure && entry && !current_is_outdated(stage)) {
        report_failure(stage, entry, failure);
        player_cut_short(&stage->player);
    }
}

void slides_update(struct stage *stage) {
    check_clip(stage);
    do {
        player_update(&stage->player, &stage->moment);
        time_current(stage);
    } while (step(stage));
    if (!transition_runs_at(stage, stage->moment.now))
        slides_end_transition(stage);
}
