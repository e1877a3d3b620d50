#include "stage/slideshow.h"

#include "render/transition.h"
#include "stage/card.h"
#include "stage/notice.h"
#include "stage/part_job.h"
#include "stage/slide_timing.h"
#include "stage/stall.h"

/* A first slide that is quicker than this comes with nothing before it. */
#define STAND_IN_AFTER (5 * USEC_PER_SEC)
#define STAND_IN_AFTER_TROUBLE (1200 * USEC_PER_MSEC)
#define FALLBACK_TIMEOUT (400 * USEC_PER_MSEC)
#define CLIP_STALL (3 * USEC_PER_SEC)

static void end_transition(struct slideshow *slideshow) {
    g_clear_pointer(&slideshow->transition, transition_plan_destroy);
    slideshow->transition_delay = 0;
    g_clear_pointer(&slideshow->old, loaded_slide_unref);
}

void slideshow_init(struct slideshow *slideshow, struct stage_context *context,
                    const struct slideshow_setup *setup, const struct slide_zone_hooks *zones,
                    struct clip_users *clip_users) {
    *slideshow = (struct slideshow){.context = context,
                                    .zones = zones,
                                    .searching_since = USEC_NEVER,
                                    .stand_in_at = USEC_NEVER};
    player_init(&slideshow->player, setup->playlist, context->options.shuffle_seed);
    slide_loads_init(&slideshow->loads, context, &slideshow->player, clip_users);
    slideshow_configure(slideshow, setup);
}

void slideshow_finish(struct slideshow *slideshow) {
    end_transition(slideshow);
    slide_loads_finish(&slideshow->loads);
    loaded_slide_unref(slideshow->slide);
    arrangement_finish(&slideshow->arranged_slide);
    arrangement_finish(&slideshow->arranged_old);
    failure_clear(&slideshow->card_failure);
    player_finish(&slideshow->player);
    g_free(slideshow->config_problem);
    g_free(slideshow->storage_problem);
}

void slideshow_configure(struct slideshow *slideshow, const struct slideshow_setup *setup) {
    if (slideshow->player.play_order.playlist != setup->playlist)
        player_set_playlist(&slideshow->player, setup->playlist);
    if (!view_equal(&slideshow->loads.view, &setup->view))
        end_transition(slideshow);
    slide_loads_configure(&slideshow->loads, &setup->view);
    slideshow->has_card = setup->has_card;
    slideshow->has_zones = setup->has_zones;
    g_free(slideshow->config_problem);
    slideshow->config_problem = g_strdup(setup->config_problem);
    g_free(slideshow->storage_problem);
    slideshow->storage_problem = g_strdup(setup->storage_problem);
}

void slideshow_retry(struct slideshow *slideshow) {
    slide_loads_retry(&slideshow->loads);
    failure_retry_now(&slideshow->card_failure);
    loaded_slide_retry_parts(slideshow->slide);
}

/* What is up in place of a card that is not to be shown. */
static bool is_empty(const struct loaded_slide *loaded) {
    return !loaded->key.entry && !loaded->key.card.title;
}

bool slideshow_is_ready(const struct slideshow *slideshow) {
    return loaded_slide_fits(slideshow->slide, &slideshow->loads.view);
}

bool slideshow_is_visible(const struct slideshow *slideshow) {
    return slideshow_is_ready(slideshow) && !is_empty(slideshow->slide);
}

static usec transition_end(const struct slideshow *slideshow) {
    return slideshow->slide->began + slideshow->transition_delay +
           transition_plan_length(slideshow->transition);
}

static bool transition_runs_at(const struct slideshow *slideshow, usec time) {
    return slideshow->transition && time < transition_end(slideshow);
}

static struct transition_plan *plan_transition(const struct slideshow *slideshow,
                                               const struct cue *cue) {
    return transition_plan_create(&cue->entry->spec->transition, &slideshow->loads.view,
                                  player_transition_seed(&slideshow->player, cue), cue->length);
}

/* A zoom goes on through the transition out of its slide. */
static usec zoom_length(const struct slideshow *slideshow) {
    const struct player *player = &slideshow->player;
    const struct effects *effects = &player->current.entry->spec->effects;
    if ((!effects->zoom.enabled && !effects_push(effects)) || !player->upcoming.entry)
        return player->current.length;
    struct transition_plan *out = plan_transition(slideshow, &player->upcoming);
    usec length = player->current.length + transition_plan_length(out);
    transition_plan_destroy(out);
    return length;
}

static void put_up(struct slideshow *slideshow, struct loaded_slide *loaded) {
    loaded_slide_unref(slideshow->slide);
    slideshow->slide = loaded;
    loaded->began = slideshow->player.current.start;
    loaded->zoom_length = zoom_length(slideshow);
    if (!loaded->key.card.title)
        failure_clear(&slideshow->card_failure);
    if (is_empty(loaded))
        end_transition(slideshow);
}

/* The slide for the next transition to start from. One that is interrupted becomes a still. */
static struct loaded_slide *outgoing_slide(struct slideshow *slideshow, usec start) {
    const struct view *view = &slideshow->loads.view;
    struct scene_layer layer = {0};
    usec wake = USEC_NEVER;
    if (transition_runs_at(slideshow, start) &&
        slideshow_arrange(slideshow, start, &layer, &wake)) {
        struct scene scene = context_scene(slideshow->context, view, start);
        scene.layers = &layer;
        scene.layer_count = 1;
        struct picture still = {0};
        if (renderer_freeze(slideshow->context->options.renderer, &scene, slideshow->loads.drawn,
                            &still))
            return loaded_slide_from_still(&still, view);
    }
    return slideshow_is_visible(slideshow) ? loaded_slide_ref(slideshow->slide) : NULL;
}

/* The player has just made `loaded`'s slide its current one. */
static void change_slide(struct slideshow *slideshow, struct loaded_slide *loaded) {
    const struct cue *cue = &slideshow->player.current;
    bool is_seen = slideshow->mode != SLIDESHOW_PREPARING &&
                   (!loaded->is_placeholder ||
                    cue->start + cue->length > slideshow->context->options.first_frame);
    struct loaded_slide *outgoing = is_seen ? outgoing_slide(slideshow, cue->start) : NULL;
    end_transition(slideshow);
    if (outgoing) {
        slideshow->old = outgoing;
        slideshow->transition = plan_transition(slideshow, cue);
    }
    put_up(slideshow, loaded);
    slideshow->serial = showing_next_serial();
}

/* Its crop and its size may change with its map, so it comes alive through a fade. */
static void fade_to_depth(struct slideshow *slideshow, const struct loaded_slide *loaded) {
    static const struct transition fade = {.type = TRANSITION_FADE};
    const struct cue *cue = &slideshow->player.current;
    if (!slideshow->slide || slideshow->context->options.offline ||
        slideshow->mode != SLIDESHOW_PLAYING ||
        transition_runs_at(slideshow, slideshow->context->moment.now) ||
        slideshow->slide->began != cue->start || !loaded->key.prepared.serial ||
        !load_key_has_same_files(&slideshow->slide->key, &loaded->key))
        return;
    end_transition(slideshow);
    slideshow->old = loaded_slide_ref(slideshow->slide);
    slideshow->transition = transition_plan_create(&fade, &slideshow->loads.view, 0, USEC_NEVER);
    slideshow->transition_delay = slideshow->context->moment.now - cue->start;
}

/* Swaps `loaded` in for the current slide where that stands. */
static void renew(struct slideshow *slideshow, struct loaded_slide *loaded) {
    if (!slideshow->slide || slideshow->slide->began != slideshow->player.current.start)
        slideshow->serial = showing_next_serial();
    fade_to_depth(slideshow, loaded);
    put_up(slideshow, loaded);
}

static struct loaded_slide *fetch_card(struct slideshow *slideshow, struct loaded_slide *up) {
    struct notice_facts facts = {.player = &slideshow->player,
                                 .moment = &slideshow->context->moment,
                                 .config_problem = slideshow->config_problem,
                                 .storage_problem = slideshow->storage_problem,
                                 .is_blank = !slideshow_is_ready(slideshow),
                                 .has_zones = slideshow->has_zones};
    struct load_key key = {.playlist = slideshow->player.play_order.playlist,
                           .card =
                               slideshow->has_card ? notice_card(&facts) : (struct card_text){0},
                           .view = slideshow->loads.view,
                           .drawn = slideshow->loads.drawn};
    struct loaded_slide *loaded = NULL;
    if (key.card.title)
        loaded = card_fetch(slideshow->context, &slideshow->loads.loader, &slideshow->card_failure,
                            &key, up);
    else if (!loaded_slide_fills(up, &key))
        loaded = loaded_slide_empty(&key);
    g_free(key.card.title);
    g_free(key.card.body);
    return loaded;
}

static bool is_slide(const struct entry *entry) {
    return entry && entry != &player_card;
}

static bool fills_current(struct slideshow *slideshow) {
    struct load_key key = slide_loads_key(&slideshow->loads, &slideshow->player.current);
    /* A new map can wait for the end of a transition. */
    if (slideshow->slide && transition_runs_at(slideshow, slideshow->context->moment.now))
        key.prepared.serial = slideshow->slide->key.prepared.serial;
    return loaded_slide_fills(slideshow->slide, &key);
}

/* The current slide's files, settings or screen have changed, its clip has stopped, or it was never
 * loaded. */
static bool current_is_outdated(struct slideshow *slideshow) {
    const struct entry *entry = slideshow->player.current.entry;
    if (!is_slide(entry) || entry->files.unlisted ||
        health_failure(&slideshow->player.play_order.health, entry))
        return false;
    return !fills_current(slideshow) || slideshow->slide->clip_has_failed;
}

/* These return whether anything changed, so that there may be another step. */
static bool renew_current(struct slideshow *slideshow) {
    struct load *load = NULL;
    enum fetched fetched =
        slide_loads_fetch(&slideshow->loads, &slideshow->player.current, true, &load);
    if (fetched == FETCH_READY)
        renew(slideshow, loader_take(&slideshow->loads.loader, load));
    return fetched != FETCH_RUNNING;
}

/* Whether a slide is awaited with none up. If so, it sets when something is to stand in. */
static bool is_searching(struct slideshow *slideshow, bool blank) {
    const struct player *player = &slideshow->player;
    usec now = slideshow->context->moment.now;
    bool may_come = is_slide(player->upcoming.entry) || is_slide(player->current.entry) ||
                    player->play_order.playlist->unfinished;
    if (!may_come || slideshow->context->options.offline ||
        (!blank && player->current.entry != &player_card)) {
        slideshow->searching_since = slideshow->stand_in_at = USEC_NEVER;
        return false;
    }
    slideshow->searching_since = MIN(slideshow->searching_since, now);
    bool in_trouble =
        slideshow->storage_problem || health_next_retry(&player->play_order.health) != USEC_NEVER;
    usec timeout = in_trouble ? STAND_IN_AFTER_TROUBLE : STAND_IN_AFTER;
    slideshow->stand_in_at =
        MIN(slideshow->stand_in_at, MAX(now, slideshow->searching_since + timeout));
    return true;
}

/* The fallback; and a card before it, if the screen is blank and that is slow too. */
static bool stand_in(struct slideshow *slideshow, bool blank) {
    struct cue cue = player_first_fallback(&slideshow->player, &slideshow->context->moment);
    struct load *load = NULL;
    struct loaded_slide *loaded = NULL;
    if (cue.entry && slide_loads_fetch(&slideshow->loads, &cue, true, &load) == FETCH_FAILED)
        return true;
    if (load) {
        loaded = loader_take(&slideshow->loads.loader, load);
    } else if (blank && (!cue.entry || slideshow->context->moment.now >=
                                           slideshow->stand_in_at + FALLBACK_TIMEOUT)) {
        cue.entry = &player_card;
        loaded = fetch_card(slideshow, NULL);
    }
    if (!loaded)
        return false;
    player_stand_in(&slideshow->player, cue.entry, &slideshow->context->moment);
    change_slide(slideshow, loaded);
    return true;
}

static bool loads_ahead(const struct slideshow *slideshow) {
    return !slideshow->context->options.offline && slideshow->mode >= SLIDESHOW_COVERED;
}

static bool advance(struct slideshow *slideshow, bool due) {
    struct player *player = &slideshow->player;
    usec ready_at = slideshow->context->moment.now;
    struct loaded_slide *loaded = NULL;
    if (player->upcoming.entry == &player_card) {
        loaded = due ? fetch_card(slideshow, NULL) : NULL;
    } else if (due || loads_ahead(slideshow)) {
        struct load *load = NULL;
        enum fetched fetched = slide_loads_fetch(&slideshow->loads, &player->upcoming, due, &load);
        if (fetched != FETCH_READY || !due)
            return fetched == FETCH_FAILED;
        const struct slide_zone_hooks *zones = slideshow->zones;
        ready_at =
            MAX(load->ready_at, zones ? zones->prepare(zones->data, &player->upcoming) : INT64_MIN);
        if (ready_at == USEC_NEVER)
            return false;
        loaded = loader_take(&slideshow->loads.loader, load);
    }
    if (!loaded)
        return false;
    player_advance(player, &slideshow->context->moment, ready_at);
    change_slide(slideshow, loaded);
    return true;
}

/* A synchronised screen that has fallen behind shows what it has, sooner than nothing new. */
static bool catch_up(struct slideshow *slideshow, bool has_slide) {
    struct player *player = &slideshow->player;
    if (!player->upcoming.in_phase || slideshow->context->options.offline)
        return false;
    const struct entry *spare = slide_loads_spare(&slideshow->loads, !has_slide);
    if (spare)
        player_go_to(player, spare, &slideshow->context->moment);
    return spare != NULL;
}

/* One step toward what the player wants. Returns whether there may be another. */
static bool step(struct slideshow *slideshow) {
    struct player *player = &slideshow->player;
    usec now = slideshow->context->moment.now;
    bool blank = !slideshow_is_ready(slideshow);
    bool on_card = player->current.entry == &player_card;
    bool outdated = current_is_outdated(slideshow);
    if (blank && !outdated && player->current.entry) {
        player_cut_short(player);
        return true;
    }
    if (outdated && renew_current(slideshow))
        return true;

    bool searching = is_searching(slideshow, blank);
    bool is_early = searching && now < slideshow->stand_in_at;
    bool due = player->upcoming.entry && player->upcoming.start <= now &&
               (blank ? !outdated : slideshow->mode != SLIDESHOW_COVERED) &&
               !(is_early && player->upcoming.entry == &player_card);
    if (player->upcoming.entry && !(blank && outdated) && advance(slideshow, due))
        return true;
    if (due && catch_up(slideshow, !blank && !on_card))
        return true;

    if (is_early) {
        context_wake_by(slideshow->context, slideshow->stand_in_at);
        return false;
    }
    if (searching && stand_in(slideshow, blank))
        return true;
    struct loaded_slide *card = on_card ? fetch_card(slideshow, slideshow->slide) : NULL;
    if (card)
        renew(slideshow, card);
    return false;
}

static void check_clip(struct slideshow *slideshow) {
    const struct entry *entry = slideshow->player.current.entry;
    struct loaded_slide *loaded = slideshow->slide;
    if (!loaded || !loaded->clip || loaded->clip_has_failed || !is_slide(entry) ||
        !fills_current(slideshow))
        return;
    const char *why = clip_failure(loaded->clip);
    enum error_kind kind = why ? clip_failure_kind(loaded->clip) : ERROR_PASSING;
    uint64_t subject = load_key_label(&loaded->key).subject;
    if (!why && !slideshow->context->options.offline &&
        process_subject_stalled_for(subject) >= CLIP_STALL)
        why = NOT_ANSWERING;
    if (!why)
        return;
    loaded->clip_has_failed = true;
    if (loaded->copy_use == COPY_USED) {
        /* The original is not to blame. */
        kind = ERROR_PASSING;
        clip_copies_doubt(prepare_queue_copies(slideshow->context->options.prepare_queue),
                          &loaded->key);
    }
    slide_loads_fail_clip(&slideshow->loads, entry, kind, why, clip_decoded_until(loaded->clip));
    if (kind == ERROR_LASTING)
        player_cut_short(&slideshow->player);
    else
        player_hurry(&slideshow->player, slideshow->context->moment.now);
}

static void rest(struct slideshow *slideshow) {
    end_transition(slideshow);
    g_clear_pointer(&slideshow->slide, loaded_slide_unref);
    slideshow->serial = 0;
    failure_clear(&slideshow->card_failure);
    slideshow->searching_since = slideshow->stand_in_at = USEC_NEVER;
}

static void play(struct slideshow *slideshow) {
    struct stage_context *context = slideshow->context;
    struct player *player = &slideshow->player;
    do {
        player_update(player, &context->moment);
        slide_timing_follow(slideshow->slide, player, context);
    } while (step(slideshow));
    if (loads_ahead(slideshow))
        slide_loads_look_ahead(&slideshow->loads);
    context_wake_by(context, failure_next_retry(&slideshow->card_failure, context->moment.now));
    if (slideshow->mode == SLIDESHOW_PREPARING ||
        !transition_runs_at(slideshow, context->moment.now))
        end_transition(slideshow);
    if (slideshow->mode == SLIDESHOW_PREPARING)
        return;
    /* One that other zones hide makes no frames, and would keep its old slide. */
    if (slideshow->transition)
        context_wake_by(context, transition_end(slideshow));
    context_expect_event(context, player->wake);
    context_expect_event(context, player_next_event(player));
}

void slideshow_update(struct slideshow *slideshow, enum slideshow_mode mode) {
    slideshow->mode = mode;
    if (slideshow->variables_serial != slideshow->context->variables_serial)
        slide_loads_reconsider(&slideshow->loads);
    slideshow->variables_serial = slideshow->context->variables_serial;
    check_clip(slideshow);
    slide_loads_review(&slideshow->loads);
    if (mode == SLIDESHOW_RESTING)
        rest(slideshow);
    else
        play(slideshow);
    slide_loads_sweep(&slideshow->loads, slideshow->slide);
}

/* Offline, a slide that seemed to be over may still be seen. Blocks. */
static bool load_if_placeholder(struct slideshow *slideshow, struct loaded_slide **slide) {
    const struct loaded_slide *placeholder = *slide;
    if (!placeholder->is_placeholder)
        return true;
    const struct entry *entry = placeholder->key.entry;
    struct placeholder_values values = context_values(slideshow->context, entry->name);
    struct prepare_queue *queue = slideshow->context->options.prepare_queue;
    struct load_key key = placeholder->key;
    prepare_queue_wait(queue, entry);
    key.prepared = prepare_queue_look(queue, entry);
    struct worker *worker = worker_create();
    struct loaded_slide *loaded = loaded_slide_load(worker, &key, &values);
    loaded->began = placeholder->began;
    loaded->zoom_length = placeholder->zoom_length;
    loaded->clip_end = placeholder->clip_end;
    loaded->turns_pages = placeholder->turns_pages;
    loaded->pages_end = placeholder->pages_end;
    loaded->fixed_length = placeholder->fixed_length;
    if (!loaded->error)
        part_job_catch_up_pages(loaded, &values, slideshow->context->moment.now, worker);
    worker_destroy(worker);
    loaded_slide_unref(*slide);
    *slide = loaded;
    if (loaded->error)
        slide_loads_fail(&slideshow->loads, entry, error_kind_of(loaded->error),
                         loaded->error->message);
    return !loaded->error;
}

static struct scene_slide arrange_slide(const struct slideshow *slideshow,
                                        struct arrangement *arrangement,
                                        const struct loaded_slide *loaded, usec time, usec *wake) {
    struct scene_slide slide =
        arrangement_make(arrangement, slideshow->context, loaded, time, wake);
    if (slideshow->zones && loaded->key.entry)
        slideshow->zones->arrange(slideshow->zones->data, loaded->key.entry, time, &slide, wake);
    return slide;
}

bool slideshow_arrange(struct slideshow *slideshow, usec time, struct scene_layer *layer,
                       usec *wake) {
    layer->view = slideshow->loads.view;
    if (!slideshow_is_visible(slideshow))
        return false;
    if (!load_if_placeholder(slideshow, &slideshow->slide)) {
        rest(slideshow);
        *wake = time;
        return false;
    }
    if (slideshow->transition && !load_if_placeholder(slideshow, &slideshow->old))
        end_transition(slideshow);
    layer->slide =
        arrange_slide(slideshow, &slideshow->arranged_slide, slideshow->slide, time, wake);
    if (slideshow->player.current.entry && arrangement_found_failure(slideshow->slide))
        *wake = time;
    layer->transition = slideshow->transition;
    layer->transition_delay = slideshow->transition_delay;
    if (slideshow->transition)
        layer->old = arrange_slide(slideshow, &slideshow->arranged_old, slideshow->old, time, wake);
    return true;
}

void slideshow_list_problems(const struct slideshow *slideshow, GArray *problems) {
    const struct play_order *play_order = &slideshow->player.play_order;
    g_autoptr(GArray) failed = health_list_failed(&play_order->health, play_order->playlist);
    stage_problems_add(problems, play_order->playlist, NULL, &slideshow->card_failure);
    stage_problems_add_parts(problems, slideshow->slide);
    for (guint i = 0; i < failed->len; i++) {
        const struct failed_entry *item = &g_array_index(failed, struct failed_entry, i);
        stage_problems_add(problems, play_order->playlist, item->entry, item->failure);
    }
}
