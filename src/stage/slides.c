/* Carries out the player's cues: puts each slide up once it is loaded, and runs the transition into
 * it. While there is none to show, the fallback or a card stands in. */
#include "stage/parts.h"
#include "stage/stall.h"

/* A first slide that is quicker than this comes with nothing before it. */
#define STAND_IN_AFTER (5 * USEC_PER_SEC)
#define STAND_IN_AFTER_TROUBLE (1200 * USEC_PER_MSEC)
#define FALLBACK_PATIENCE (400 * USEC_PER_MSEC)
#define CLIP_STALL (3 * USEC_PER_SEC)

void slides_end_transition(struct stage *stage) {
    g_clear_pointer(&stage->transition, transition_plan_destroy);
    g_clear_pointer(&stage->old, loaded_slide_unref);
}

static bool transition_runs_at(const struct stage *stage, usec time) {
    return stage->transition &&
           time < stage->slide->began + transition_plan_length(stage->transition);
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

static void put_up(struct stage *stage, struct loaded_slide *loaded) {
    loaded_slide_unref(stage->slide);
    stage->slide = loaded;
    loaded->began = stage->player.current.start;
    loaded->zoom_length = zoom_length(stage);
    if (loaded->key.entry)
        failure_clear(&stage->card_failure);
}

/* The loaded slide for the next transition to start from. One that is interrupted becomes a still.
 */
static struct loaded_slide *outgoing_slide(struct stage *stage, usec start) {
    if (!stage_can_draw(stage, stage->slide))
        return NULL;
    struct scene scene;
    struct picture still = {0};
    usec wake = USEC_NEVER;
    if (transition_runs_at(stage, start)) {
        compose_slides(stage, start, &scene, &wake);
        if (renderer_freeze(stage->options.renderer, &scene, stage->drawn, &still))
            return loaded_slide_from_still(&still, &stage->view);
    }
    return loaded_slide_ref(stage->slide);
}

/* The player has just made `loaded`'s slide its current one. */
static void change_slide(struct stage *stage, struct loaded_slide *loaded) {
    const struct cue *cue = &stage->player.current;
    struct loaded_slide *outgoing = outgoing_slide(stage, cue->start);
    slides_end_transition(stage);
    if (outgoing) {
        stage->old = outgoing;
        stage->transition = plan_transition(stage, cue);
    }
    put_up(stage, loaded);
    stage_begin_showing(stage);
}

/* Swaps `loaded` in for the current slide where that stands. */
static void renew(struct stage *stage, struct loaded_slide *loaded) {
    if (!stage->slide || stage->slide->began != stage->player.current.start)
        stage_begin_showing(stage);
    put_up(stage, loaded);
}

static struct loaded_slide *fetch_card(struct stage *stage, struct loaded_slide *up) {
    struct card_text card = notice_card(stage);
    struct loaded_slide *loaded =
        card_fetch(stage, &stage->loader, &stage->card_failure, &card, up);
    g_free(card.title);
    g_free(card.body);
    return loaded;
}

static bool is_slide(const struct entry *entry) {
    return entry && entry != &player_card;
}

static bool fills_current(struct stage *stage) {
    struct load_key key = loads_key(stage, &stage->player.current);
    return loaded_slide_fills(stage->slide, &key);
}

/* The current slide's files, settings or screen have changed, its clip has stopped, or it was never
 * loaded. */
static bool current_is_outdated(struct stage *stage) {
    const struct entry *entry = stage->player.current.entry;
    if (!is_slide(entry) || entry->files.unlisted ||
        health_failure(&stage->player.play_order.health, entry))
        return false;
    return !fills_current(stage) || stage->slide->clip_has_failed;
}

/* These return whether anything changed, so that there may be another step. */
static bool renew_current(struct stage *stage) {
    struct load *load = NULL;
    enum fetched fetched = loads_fetch(stage, &stage->player.current, true, &load);
    if (fetched == FETCH_READY)
        renew(stage, loader_take(&stage->loader, load));
    return fetched != FETCH_RUNNING;
}

/* Whether a slide is awaited with none up. If so, it sets when something is to stand in. */
static bool is_searching(struct stage *stage, bool blank) {
    const struct player *player = &stage->player;
    usec now = stage->moment.now;
    bool may_come = is_slide(player->upcoming.entry) || is_slide(player->current.entry) ||
                    player->play_order.playlist->unfinished;
    if (!may_come || stage->options.offline || (!blank && player->current.entry != &player_card)) {
        stage->searching_since = stage->stand_in_at = USEC_NEVER;
        return false;
    }
    stage->searching_since = MIN(stage->searching_since, now);
    bool in_trouble =
        stage->storage_problem || health_next_retry(&player->play_order.health) != USEC_NEVER;
    usec patience = in_trouble ? STAND_IN_AFTER_TROUBLE : STAND_IN_AFTER;
    stage->stand_in_at = MIN(stage->stand_in_at, MAX(now, stage->searching_since + patience));
    return true;
}

/* The fallback; and a card before it, if the screen is blank and that is slow too. */
static bool stand_in(struct stage *stage, bool blank) {
    struct cue cue = player_first_fallback(&stage->player, &stage->moment);
    struct load *load = NULL;
    struct loaded_slide *loaded = NULL;
    if (cue.entry && loads_fetch(stage, &cue, true, &load) == FETCH_FAILED)
        return true;
    if (load) {
        loaded = loader_take(&stage->loader, load);
    } else if (blank &&
               (!cue.entry || stage->moment.now >= stage->stand_in_at + FALLBACK_PATIENCE)) {
        cue.entry = &player_card;
        loaded = fetch_card(stage, NULL);
    }
    if (!loaded)
        return false;
    player_stand_in(&stage->player, cue.entry, &stage->moment);
    change_slide(stage, loaded);
    return true;
}

static bool advance(struct stage *stage, bool due) {
    struct player *player = &stage->player;
    usec ready_at = stage->moment.now;
    struct loaded_slide *loaded = NULL;
    if (player->upcoming.entry == &player_card) {
        loaded = due ? fetch_card(stage, NULL) : NULL;
    } else if (due || !stage->options.offline) {
        struct load *load = NULL;
        enum fetched fetched = loads_fetch(stage, &player->upcoming, due, &load);
        if (fetched != FETCH_READY || !due)
            return fetched == FETCH_FAILED;
        ready_at = load->ready_at;
        loaded = loader_take(&stage->loader, load);
    }
    if (!loaded)
        return false;
    player_advance(player, &stage->moment, ready_at);
    change_slide(stage, loaded);
    return true;
}

/* A synchronised screen that has fallen behind shows what it has, sooner than nothing new. */
static bool catch_up(struct stage *stage, bool has_slide) {
    struct player *player = &stage->player;
    if (!player->upcoming.in_phase || stage->options.offline)
        return false;
    const struct entry *spare = loads_spare(stage, !has_slide);
    if (spare)
        player_go_to(player, spare, &stage->moment);
    return spare != NULL;
}

/* One step toward what the player wants. Returns whether there may be another. */
static bool step(struct stage *stage) {
    struct player *player = &stage->player;
    usec now = stage->moment.now;
    bool blank = !stage_can_draw(stage, stage->slide);
    bool on_card = player->current.entry == &player_card;
    bool outdated = current_is_outdated(stage);
    if (blank && !outdated && player->current.entry) {
        player_cut_short(player);
        return true;
    }
    if (outdated && renew_current(stage))
        return true;

    bool searching = is_searching(stage, blank);
    bool is_early = searching && now < stage->stand_in_at;
    /* The loop waits under an alert, so that no slide is counted as played unseen. */
    bool due = player->upcoming.entry && player->upcoming.start <= now &&
               (blank ? !outdated : !stage->alert.loaded) &&
               !(is_early && player->upcoming.entry == &player_card);
    if (player->upcoming.entry && !(blank && outdated) && advance(stage, due))
        return true;
    if (due && catch_up(stage, !blank && !on_card))
        return true;

    if (is_early) {
        stage_wake_by(stage, stage->stand_in_at);
        return false;
    }
    if (searching && stand_in(stage, blank))
        return true;
    struct loaded_slide *card = on_card ? fetch_card(stage, stage->slide) : NULL;
    if (card)
        renew(stage, card);
    return false;
}

/* A clip that sets its slide's length holds its last frame once the slide's time is up. */
static void time_current(struct stage *stage) {
    const struct player *player = &stage->player;
    const struct cue *current = &player->current;
    struct loaded_slide *loaded = stage->slide;
    if (!loaded || !current->entry)
        return;
    loaded->began = current->start;
    loaded->clip_end = USEC_NEVER;
    if (loaded->clip && player->upcoming.entry && player->upcoming.start != USEC_NEVER &&
        play_order_follows_clip(&player->play_order, current->entry)) {
        usec played = MAX(1, player->upcoming.start - current->start);
        loaded->clip_end = (played + current->length - 1) / current->length * current->length;
    }
}

static void check_clip(struct stage *stage) {
    const struct entry *entry = stage->player.current.entry;
    struct loaded_slide *loaded = stage->slide;
    if (!loaded || !loaded->clip || loaded->clip_has_failed || !is_slide(entry) ||
        !fills_current(stage))
        return;
    const char *why = clip_failure(loaded->clip);
    enum error_kind kind = why ? clip_failure_kind(loaded->clip) : ERROR_PASSING;
    uint64_t subject = load_key_label(&loaded->key).subject;
    if (!why && !stage->options.offline && process_subject_stalled_for(subject) >= CLIP_STALL)
        why = NOT_ANSWERING;
    if (!why)
        return;
    loaded->clip_has_failed = true;
    loads_fail(stage, entry, kind, why);
    if (kind == ERROR_LASTING)
        player_cut_short(&stage->player);
    else
        player_hurry(&stage->player, stage->moment.now);
}

void slides_update(struct stage *stage) {
    check_clip(stage);
    loads_review(stage);
    do {
        player_update(&stage->player, &stage->moment);
        time_current(stage);
    } while (step(stage));
    loads_finish_update(stage);
    stage_wake_by(stage, failure_next_retry(&stage->card_failure, stage->moment.now));
    if (!transition_runs_at(stage, stage->moment.now))
        slides_end_transition(stage);
}
