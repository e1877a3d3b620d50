/* Sees the slides' loads through, so that none holds up another: tells the player how each went,
 * takes those that hang out of its way, tries failed slides again, and starts slow ones early. */
#include "stage/parts.h"
#include "stage/stall.h"

/* How long a slide that is being decoded may keep the loop waiting, unless it is known to be slow.
 */
#define DECODE_PATIENCE (5 * USEC_PER_SEC)
#define MAX_STALL_PATIENCE (10 * USEC_PER_SEC)
/* More at once would only make a weak box slower at each. */
#define MAX_DECODING 2
#define MAX_LOADED_AHEAD 4
#define REST_AFTER_FAILED_RETRY (250 * USEC_PER_MSEC)
#define STORAGE_BLOCK (500 * USEC_PER_MSEC)

static struct health *health_of(struct stage *stage) {
    return &stage->player.play_order.health;
}

struct load_key loads_key(const struct stage *stage, const struct cue *cue) {
    struct load_key key = stage_key_for(stage, stage->player.play_order.playlist, cue->entry);
    if (cue->in_phase || cue == &stage->player.current)
        key.clip_time = stage->moment.now - cue->start;
    return key;
}

static struct load *want(struct stage *stage, const struct cue *cue, bool urgent) {
    struct load_key key = loads_key(stage, cue);
    struct placeholder_values values = stage_values(stage, cue->entry->name);
    return loader_want(&stage->loader, &key, &values, stage->moment.now, urgent);
}

static struct load *find(const struct stage *stage, const struct cue *cue) {
    struct load_key key = loads_key(stage, cue);
    return loader_find(&stage->loader, &key);
}

/* NULL for a card, and if the show has no such slide any more. */
static const struct entry *entry_of(const struct stage *stage, const struct load *load) {
    const struct entry *old = load->key.entry;
    const struct entry *entry =
        old ? playlist_find(stage->player.play_order.playlist, old->name) : NULL;
    return entry && find(stage, &(struct cue){.entry = entry}) == load ? entry : NULL;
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

static unsigned count_loads(const struct stage *stage, bool (*counts)(const struct load *)) {
    unsigned count = 0;
    for (guint i = 0; i < stage->loader.loads->len; i++)
        count += counts(stage->loader.loads->pdata[i]);
    return count;
}

void loads_fail(struct stage *stage, const struct entry *entry, enum error_kind kind,
                const char *why) {
    if (player_failed(&stage->player, entry, kind, why, &stage->moment))
        problems_report(stage, stage_problem_of(entry, health_failure(health_of(stage), entry)));
    stage->retry_at = INT64_MIN;
}

static void take_result(struct stage *stage, struct load *load, const struct entry *entry) {
    const struct loaded_slide *loaded = load->loaded;
    usec now = stage->moment.now;
    if (loaded->error) {
        /* What failed may have been half of a file that is whole by now. */
        bool changed = load->key.files.stamp != entry->files.stamp;
        if (load->is_retry && !stage->options.offline)
            stage->retries_rest_until = now + REST_AFTER_FAILED_RETRY;
        loads_fail(stage, entry, changed ? ERROR_PASSING : error_kind_of(loaded->error),
                   loaded->error->message);
        loader_drop(&stage->loader, load);
        return;
    }
    load->ready_at = now;
    load->is_late = load->is_retry = false;
    player_loaded(&stage->player, entry, loaded->motion == MOTION_VIDEO ? loaded->clip_length : 0,
                  now - load->started, &stage->moment);
}

/* Why the loop should go on without this running load, or NULL. */
static const char *why_late(struct stage *stage, const struct load *load,
                            const struct entry *entry) {
    usec now = stage->moment.now;
    usec usual = 2 * health_load_time(health_of(stage), entry);
    if (is_stalled(load))
        return now - load->started >= MIN(usual, MAX_STALL_PATIENCE) ? NOT_ANSWERING : NULL;
    if (load->due_since == USEC_NEVER || now - load->due_since < DECODE_PATIENCE ||
        now - load->started < usual || count_loads(stage, is_decoding_late) >= MAX_DECODING)
        return NULL;
    return "slow to decode, so the show goes on without it for now";
}

static void check_running(struct stage *stage, struct load *load, const struct entry *entry) {
    if (stage->options.offline || (load->is_late && health_failure(health_of(stage), entry)))
        return;
    const char *why = why_late(stage, load, entry);
    if (!why)
        return;
    load->is_late = load->detached = true;
    player_defer(&stage->player, entry);
    loads_fail(stage, entry, ERROR_PASSING, why);
}

void loads_review(struct stage *stage) {
    for (guint i = stage->loader.loads->len; i > 0; i--) {
        struct load *load = stage->loader.loads->pdata[i - 1];
        const struct entry *entry = entry_of(stage, load);
        if (!entry)
            load->detached = false;
        else if (!load->loaded)
            check_running(stage, load, entry);
        else if (load->ready_at == USEC_NEVER)
            take_result(stage, load, entry);
    }
}

/* Whether a slide that starts to load now would be up for at least half of its slot. */
static bool can_be_in_time(struct stage *stage, const struct cue *cue) {
    usec load_time = health_load_time(health_of(stage), cue->entry);
    return load_time == 0 || stage->moment.now + load_time <= cue->start + (cue->length / 2);
}

static bool is_worth_starting(struct stage *stage, const struct cue *cue) {
    return count_loads(stage, is_decoding) < MAX_DECODING &&
           count_loads(stage, is_on_time) < MAX_LOADED_AHEAD && can_be_in_time(stage, cue);
}

enum fetched loads_fetch(struct stage *stage, const struct cue *cue, bool urgent,
                         struct load **ready) {
    struct player *player = &stage->player;
    usec now = stage->moment.now;
    bool by_clock = cue->in_phase && cue == &player->upcoming && !stage->options.offline;
    if (!find(stage, cue)) {
        if (cue->entry != player->request.entry && cue != &player->current &&
            stall_storage_is_full(cue->entry->files.storage)) {
            player_block_storage(player, cue->entry, now + STORAGE_BLOCK);
            return FETCH_FAILED;
        }
        /* The slide after this moment's is the one that normally loads, whatever else does. */
        bool is_usual = cue->start > now && health_load_time(health_of(stage), cue->entry) == 0;
        if (by_clock && !is_usual && !is_worth_starting(stage, cue))
            return FETCH_RUNNING;
    }
    struct load *load = want(stage, cue, urgent);
    /* Its slot may pass before it is ready, and then the next would too. */
    load->detached = load->detached || by_clock;
    bool holds_up_loop =
        cue->entry != player->request.entry || (!player->paused && player->due <= now);
    if (urgent && holds_up_loop && cue == &player->upcoming && !by_clock)
        load->due_since = MIN(load->due_since, now);
    if (!load->loaded)
        return FETCH_RUNNING;
    if (load->loaded->error) {
        take_result(stage, load, cue->entry);
        return FETCH_FAILED;
    }
    *ready = load;
    return FETCH_READY;
}

/* Under sync, a slide that loads more slowly than the one before it lasts has to start earlier. */
static void load_ahead(struct stage *stage) {
    const struct player *player = &stage->player;
    usec from = MAX(stage->moment.now, player->upcoming.start);
    for (size_t i = 0; i < player->later_count; i++) {
        const struct cue *cue = &player->later[i];
        bool is_near = cue->start - from <= 2 * health_load_time(health_of(stage), cue->entry);
        if (cue->entry != player->current.entry &&
            (find(stage, cue) || (is_near && is_worth_starting(stage, cue))))
            want(stage, cue, true)->detached = true;
    }
    /* No slot is within reach, and a slide out of step is better than none. */
    if (player->upcoming.entry && player->upcoming.in_phase && count_loads(stage, is_on_time) == 0)
        want(stage, &player->upcoming, true)->detached = true;
}

const struct entry *loads_spare(struct stage *stage, bool even_if_wanted) {
    for (guint i = 0; i < stage->loader.loads->len; i++) {
        const struct load *load = stage->loader.loads->pdata[i];
        const struct entry *entry = entry_of(stage, load);
        if (!entry || load->ready_at == USEC_NEVER || entry == stage->player.current.entry ||
            player_why_skipped(&stage->player, entry, &stage->moment))
            continue;
        bool has_slot = entry == stage->player.upcoming.entry;
        for (size_t k = 0; k < stage->player.later_count; k++)
            has_slot = has_slot || stage->player.later[k].entry == entry;
        if (even_if_wanted || !has_slot)
            return entry;
    }
    return NULL;
}

/* One at a time, apart from those that hang. */
static void start_retry(struct stage *stage) {
    struct health *health = health_of(stage);
    usec now = stage->moment.now;
    if (now < MAX(stage->retry_at, stage->retries_rest_until) ||
        count_loads(stage, is_decoding_retry) > 0)
        return;
    for (int tries = 0; tries < 2 * MAX_STUCK_PER_STORAGE; tries++) {
        struct cue cue = {.entry =
                              health_take_retry(health, stage->player.play_order.playlist, now)};
        if (!cue.entry)
            break;
        struct load_key key = loads_key(stage, &cue);
        if (!find(stage, &cue) && stall_allows_start(load_key_label(&key), true)) {
            struct load *load = want(stage, &cue, true);
            load->is_retry = load->detached = true;
            break;
        }
    }
    stage->retry_at = health_next_retry(health);
}

void loads_finish_update(struct stage *stage) {
    usec now = stage->moment.now;
    if (!stage->options.offline)
        load_ahead(stage);
    start_retry(stage);
    if (loader_sweep(&stage->loader))
        stage_wake_by(stage, now + STALL_CHECK);
    usec retry_at = MAX(stage->retry_at, stage->retries_rest_until);
    stage_wake_by(stage, retry_at > now ? retry_at : now + STALL_CHECK);
}

struct loaded_slide *loads_waiting(const struct stage *stage) {
    const struct cue *upcoming = &stage->player.upcoming;
    const struct load *load = upcoming->entry ? find(stage, upcoming) : NULL;
    return load ? load->loaded : NULL;
}
