#include "stage/slide_loads.h"

#include "render/transition.h"
#include "stage/stall.h"

/* How long a slide that is being decoded may keep the loop waiting, unless it is known to be slow.
 */
#define DECODE_TIMEOUT (5 * USEC_PER_SEC)
#define MAX_STALL_TIMEOUT (10 * USEC_PER_SEC)
/* More at once would only make a weak box slower at each. */
#define MAX_DECODING 2
#define MAX_LOADED_AHEAD 4
#define REST_AFTER_FAILED_RETRY (250 * USEC_PER_MSEC)
/* A flat slide that is due sooner than this, and twice its load time, is not loaded again for its
 * map. */
#define RELOAD_MARGIN (500 * USEC_PER_MSEC)
#define STORAGE_BLOCK (500 * USEC_PER_MSEC)

void slide_loads_init(struct slide_loads *loads, struct stage_context *context,
                      struct player *player, struct clip_users *clip_users) {
    *loads =
        (struct slide_loads){.context = context, .player = player, .retries_rest_until = INT64_MIN};
    loads->clip_users = clip_users;
    context_init_loader(context, &loads->loader);
}

static void set_clip_user(struct slide_loads *loads, bool is_user) {
    if (loads->clip_users)
        loads->clip_users->count = loads->clip_users->count + is_user - loads->is_clip_user;
    loads->is_clip_user = is_user;
}

/* NULL offline. */
static struct clip_copies *copies_of(const struct slide_loads *loads) {
    return prepare_queue_copies(loads->context->options.prepare_queue);
}

void slide_loads_finish(struct slide_loads *loads) {
    if (copies_of(loads))
        clip_copies_forget_user(copies_of(loads), loads);
    set_clip_user(loads, false);
    loader_finish(&loads->loader);
}

void slide_loads_configure(struct slide_loads *loads, const struct view *view) {
    const struct playlist *playlist = loads->player->play_order.playlist;
    loads->retry_at = INT64_MIN;
    loads->view = *view;
    loads->drawn = view->tile;
    for (size_t i = 0; i < playlist->count && !rect_equal(loads->drawn, view_canvas(view)); i++)
        loads->drawn = rect_bound(
            loads->drawn, transition_source_region(&playlist->entries[i].spec->transition, view));
}

void slide_loads_retry(struct slide_loads *loads) {
    player_retry_all(loads->player);
    loads->retry_at = loads->retries_rest_until = INT64_MIN;
}

void slide_loads_reconsider(struct slide_loads *loads) {
    player_reconsider(loads->player);
    loads->retry_at = INT64_MIN;
}

static struct health *health_of(struct slide_loads *loads) {
    return &loads->player->play_order.health;
}

struct load_key slide_loads_key(const struct slide_loads *loads, const struct cue *cue) {
    struct load_key key = load_key_of_slide(loads->player->play_order.playlist, cue->entry,
                                            &loads->view, loads->drawn);
    if (cue->in_phase || cue == &loads->player->current)
        key.clip_time = loads->context->moment.now - cue->start;
    key.prepared = prepare_queue_look(loads->context->options.prepare_queue, cue->entry);
    if (copies_of(loads))
        clip_copies_look(copies_of(loads), &key);
    key.clip_test_time = health_broke_off_at(&loads->player->play_order.health, cue->entry);
    return key;
}

static bool is_skipped(const struct slide_loads *loads, const struct cue *cue) {
    const struct stage_context *context = loads->context;
    usec start = cue->in_phase || cue == &loads->player->current ? cue->start : context->moment.now;
    return context_is_skipping(context) && start <= context->options.first_frame - cue->length;
}

static struct load *find(const struct slide_loads *loads, const struct cue *cue) {
    struct load_key key = slide_loads_key(loads, cue);
    return loader_find(&loads->loader, &key);
}

/* The show never waits for a map: the slide goes up flat, and is renewed where it stands. */
static void settle_for_flat(struct slide_loads *loads, const struct cue *cue,
                            struct load_key *key) {
    const struct load *load = loader_find(&loads->loader, key);
    usec needed = (2 * health_load_time(health_of(loads), cue->entry)) + RELOAD_MARGIN;
    if (load && cue != &loads->player->current &&
        cue->start < loads->context->moment.now + needed &&
        load_key_has_same_files(&load->key, key))
        key->prepared.serial = load->key.prepared.serial;
}

static struct load *want(struct slide_loads *loads, const struct cue *cue, bool urgent) {
    if (loads->context->options.offline && !is_skipped(loads, cue) && !find(loads, cue))
        prepare_queue_wait(loads->context->options.prepare_queue, cue->entry);
    struct load_key key = slide_loads_key(loads, cue);
    settle_for_flat(loads, cue, &key);
    struct placeholder_values values = context_values(loads->context, cue->entry->name);
    usec now = loads->context->moment.now;
    if (is_skipped(loads, cue) && !loader_find(&loads->loader, &key))
        loader_add(&loads->loader, prober_probe(loads->context->options.prober, &key, &values),
                   now);
    return loader_want(&loads->loader, &key, &values, now, urgent);
}

/* NULL for a card, and if the show has no such slide any more. */
static const struct entry *entry_of(const struct slide_loads *loads, const struct load *load) {
    const struct entry *old = load->key.entry;
    const struct entry *entry =
        old ? playlist_find(loads->player->play_order.playlist, old->name) : NULL;
    return entry && find(loads, &(struct cue){.entry = entry}) == load ? entry : NULL;
}

static bool is_stalled(const struct load *load) {
    return !load->loaded && stall_detected(load_key_label(&load->key));
}

static bool is_decoding(const struct load *load) {
    return load->key.entry && !load->loaded && !is_stalled(load);
}

static bool is_decoding_late(const struct load *load) {
    return load->is_late && is_decoding(load);
}

static bool is_decoding_retry(const struct load *load) {
    return load->is_retry && is_decoding(load);
}

static bool is_on_time(const struct load *load) {
    return load->key.entry && !load->is_late && !load->is_retry;
}

static unsigned count_loads(const struct slide_loads *loads, bool (*counts)(const struct load *)) {
    unsigned count = 0;
    for (guint i = 0; i < loads->loader.loads->len; i++)
        count += counts(loads->loader.loads->pdata[i]);
    return count;
}

void slide_loads_fail(struct slide_loads *loads, const struct entry *entry, enum error_kind kind,
                      const char *why) {
    if (player_failed(loads->player, entry, kind, why, &loads->context->moment))
        context_report(loads->context, stage_problem_of(loads->player->play_order.playlist, entry,
                                                        health_failure(health_of(loads), entry)));
    loads->retry_at = INT64_MIN;
}

void slide_loads_fail_clip(struct slide_loads *loads, const struct entry *entry,
                           enum error_kind kind, const char *why, usec place) {
    health_note_broke_off(health_of(loads), entry, place);
    slide_loads_fail(loads, entry, kind, why);
}

static bool may_have_clip(const struct slide_loads *loads) {
    const struct clip_users *users = loads->clip_users;
    return loads->is_clip_user || !users || users->count < MAX_CLIP_ZONES + users->leaving;
}

/* Of a video; else 0. One that stands still stays no longer than a picture would. */
static usec length_to_play(const struct loaded_slide *loaded, const struct entry *entry) {
    if (loaded->copy_use == COPY_LACKING)
        return MIN(loaded->clip_length, entry->spec->duration);
    return loaded->motion == MOTION_VIDEO ? loaded->clip_length : 0;
}

/* Returns false, and ends the load, if it has failed. */
static bool take_result(struct slide_loads *loads, struct load *load, const struct entry *entry) {
    struct loaded_slide *loaded = load->loaded;
    usec now = loads->context->moment.now;
    if (!loaded->error && loaded->clip && !may_have_clip(loads))
        loaded->error = g_error_new_literal(SWELTER_ERROR, ERROR_PASSING, TOO_MANY_CLIPS);
    if (loaded->error) {
        /* What failed may have been half of a file that is whole by now. */
        bool changed = load->key.files.stamp != entry->files.stamp;
        if (load->is_retry && !loads->context->options.offline)
            loads->retries_rest_until = now + REST_AFTER_FAILED_RETRY;
        slide_loads_fail(loads, entry, changed ? ERROR_PASSING : error_kind_of(loaded->error),
                         loaded->error->message);
        loader_drop(&loads->loader, load);
        return false;
    }
    if (loaded->clip)
        set_clip_user(loads, true);
    if (loaded->lacks_depth)
        prepare_queue_want(loads->context->options.prepare_queue, &load->key);
    if (copies_of(loads))
        clip_copies_note_load(copies_of(loads), loads, loaded);
    load->ready_at = now;
    load->is_late = load->is_retry = false;
    player_loaded(loads->player, entry, length_to_play(loaded, entry), now - load->started,
                  &loads->context->moment);
    player_set_pages_length(loads->player, entry,
                            loaded_slide_pages_length(loaded, &loads->context->moment));
    return true;
}

/* Why the loop should go on without this running load, or NULL. */
static const char *why_late(struct slide_loads *loads, const struct load *load,
                            const struct entry *entry) {
    usec now = loads->context->moment.now;
    usec usual = 2 * health_load_time(health_of(loads), entry);
    if (is_stalled(load))
        return now - load->started >= MIN(usual, MAX_STALL_TIMEOUT) ? NOT_ANSWERING : NULL;
    if (load->due_since == USEC_NEVER || now - load->due_since < DECODE_TIMEOUT ||
        now - load->started < usual || count_loads(loads, is_decoding_late) >= MAX_DECODING)
        return NULL;
    return "slow to decode, so the show goes on without it for now";
}

static void check_running(struct slide_loads *loads, struct load *load, const struct entry *entry) {
    if (loads->context->options.offline ||
        (load->is_late && health_failure(health_of(loads), entry)))
        return;
    const char *why = why_late(loads, load, entry);
    if (!why)
        return;
    load->is_late = load->detached = true;
    player_defer(loads->player, entry);
    slide_loads_fail(loads, entry, ERROR_PASSING, why);
}

void slide_loads_review(struct slide_loads *loads) {
    for (guint i = loads->loader.loads->len; i > 0; i--) {
        struct load *load = loads->loader.loads->pdata[i - 1];
        const struct entry *entry = entry_of(loads, load);
        if (!entry)
            load->detached = false;
        else if (!load->loaded)
            check_running(loads, load, entry);
        else if (load->ready_at == USEC_NEVER)
            take_result(loads, load, entry);
    }
}

/* Whether a slide that starts to load now would be up for at least half of its slot. */
static bool can_be_in_time(struct slide_loads *loads, const struct cue *cue) {
    usec load_time = health_load_time(health_of(loads), cue->entry);
    return load_time == 0 ||
           loads->context->moment.now + load_time - (cue->length / 2) <= cue->start;
}

static bool is_worth_starting(struct slide_loads *loads, const struct cue *cue) {
    return count_loads(loads, is_decoding) < MAX_DECODING &&
           count_loads(loads, is_on_time) < MAX_LOADED_AHEAD && can_be_in_time(loads, cue);
}

enum fetched slide_loads_fetch(struct slide_loads *loads, const struct cue *cue, bool urgent,
                               struct load **ready) {
    struct player *player = loads->player;
    usec now = loads->context->moment.now;
    bool by_clock = cue->in_phase && cue == &player->upcoming && !loads->context->options.offline;
    struct load_key key = slide_loads_key(loads, cue);
    if (!loader_find(&loads->loader, &key)) {
        if (cue->entry != player->request.entry && cue != &player->current &&
            stall_storage_is_full(load_key_label(&key))) {
            player_block_group(player, cue->entry, now + STORAGE_BLOCK);
            return FETCH_FAILED;
        }
        /* The slide after this moment's is the one that normally loads, whatever else does. */
        bool is_usual = cue->start > now && health_load_time(health_of(loads), cue->entry) == 0;
        if (by_clock && !is_usual && !is_worth_starting(loads, cue))
            return FETCH_RUNNING;
    }
    struct load *load = want(loads, cue, urgent);
    /* Its slot may pass before it is ready, and then the next would too. */
    load->detached = load->detached || by_clock;
    bool holds_up_loop =
        cue->entry != player->request.entry || (!player->paused && player->due <= now);
    if (urgent && holds_up_loop && cue == &player->upcoming && !by_clock)
        load->due_since = MIN(load->due_since, now);
    if (!load->loaded)
        return FETCH_RUNNING;
    if (load->ready_at == USEC_NEVER && !take_result(loads, load, cue->entry))
        return FETCH_FAILED;
    *ready = load;
    return FETCH_READY;
}

void slide_loads_look_ahead(struct slide_loads *loads) {
    const struct player *player = loads->player;
    usec from = MAX(loads->context->moment.now, player->upcoming.start);
    for (size_t i = 0; i < player->later_count; i++) {
        const struct cue *cue = &player->later[i];
        bool is_near = cue->start - from <= 2 * health_load_time(health_of(loads), cue->entry);
        if (cue->entry != player->current.entry &&
            (find(loads, cue) || (is_near && is_worth_starting(loads, cue))))
            want(loads, cue, true)->detached = true;
    }
    /* No slot is within reach, and a slide out of step is better than none. */
    if (player->upcoming.entry && player->upcoming.in_phase && count_loads(loads, is_on_time) == 0)
        want(loads, &player->upcoming, true)->detached = true;
}

const struct entry *slide_loads_spare(struct slide_loads *loads, bool even_if_wanted) {
    for (guint i = 0; i < loads->loader.loads->len; i++) {
        const struct load *load = loads->loader.loads->pdata[i];
        const struct entry *entry = entry_of(loads, load);
        if (!entry || load->ready_at == USEC_NEVER || entry == loads->player->current.entry ||
            player_why_skipped(loads->player, entry, &loads->context->moment))
            continue;
        bool has_slot = entry == loads->player->upcoming.entry;
        for (size_t k = 0; k < loads->player->later_count; k++)
            has_slot = has_slot || loads->player->later[k].entry == entry;
        if (even_if_wanted || !has_slot)
            return entry;
    }
    return NULL;
}

/* One at a time, apart from those that hang. */
static void start_retry(struct slide_loads *loads) {
    struct health *health = health_of(loads);
    usec now = loads->context->moment.now;
    if (now < MAX(loads->retry_at, loads->retries_rest_until) ||
        count_loads(loads, is_decoding_retry) > 0)
        return;
    for (int tries = 0; tries < 2 * MAX_STUCK_PER_STORAGE; tries++) {
        struct cue cue = {.entry =
                              health_take_retry(health, loads->player->play_order.playlist, now)};
        if (!cue.entry)
            break;
        struct load_key key = slide_loads_key(loads, &cue);
        if (!loader_find(&loads->loader, &key) && stall_allows_start(load_key_label(&key), true)) {
            struct load *load = want(loads, &cue, true);
            load->is_retry = load->detached = true;
            break;
        }
    }
    loads->retry_at = health_next_retry(health);
}

static bool has_clip(const struct load *load) {
    return load->loaded && load->loaded->clip;
}

void slide_loads_sweep(struct slide_loads *loads, const struct loaded_slide *up) {
    usec now = loads->context->moment.now;
    if (!context_is_skipping(loads->context))
        start_retry(loads);
    if (loader_sweep(&loads->loader))
        context_wake_by(loads->context, now + STALL_CHECK);
    if (!(up && up->clip) && count_loads(loads, has_clip) == 0)
        set_clip_user(loads, false);
    usec retry_at = MAX(loads->retry_at, loads->retries_rest_until);
    context_wake_by(loads->context, retry_at > now ? retry_at : now + STALL_CHECK);
}

struct loaded_slide *slide_loads_waiting(const struct slide_loads *loads) {
    const struct cue *upcoming = &loads->player->upcoming;
    const struct load *load = upcoming->entry ? find(loads, upcoming) : NULL;
    return load ? load->loaded : NULL;
}
