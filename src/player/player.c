#include "player/player.h"

#include "base/random.h"
#include "player/plan.h"

/* A change that is noticed later than this, as after the screen was off, starts from then. */
#define MAX_CATCH_UP (250 * USEC_PER_MSEC)

static const struct slide_spec card_spec = {
    .duration = 10 * USEC_PER_SEC,
    .transition = {.type = TRANSITION_FADE, .duration = 400 * USEC_PER_MSEC},
};

const struct entry player_card = {.name = "", .spec = &card_spec, .maps = card_spec.maps};

void player_init(struct player *player, struct playlist *playlist, uint64_t shuffle_seed) {
    *player = (struct player){0};
    play_order_init(&player->play_order, shuffle_seed);
    player_set_playlist(player, playlist);
}

void player_finish(struct player *player) {
    play_order_finish(&player->play_order);
}

static const struct entry *same_entry(const struct playlist *playlist, const struct entry *entry) {
    return entry && entry != &player_card ? playlist_find(playlist, entry->name) : entry;
}

/* The cursor's slide, or failing that the nearest one before it that `playlist` still has. */
static const struct entry *surviving_cursor(struct player *player,
                                            const struct playlist *playlist) {
    if (!player->cursor.entry)
        return NULL;
    const GPtrArray *order =
        play_order_entries(&player->play_order, LOOP_SLIDES, player->cursor.pass);
    guint index = 0;
    if (!g_ptr_array_find((GPtrArray *)order, player->cursor.entry, &index))
        return NULL;
    const struct entry *survivor = NULL;
    for (guint i = index + 1; i > 0 && !survivor; i--)
        survivor = same_entry(playlist, order->pdata[i - 1]);
    return survivor;
}

/* A reload, or a clip that turns out to have another length, moves the end of the slide. */
static void follow_length(struct player *player) {
    if (!player->current.entry)
        return;
    usec length = play_order_length(&player->play_order, player->current.entry);
    player->due += length - player->current.length;
    player->current.length = length;
}

void player_set_playlist(struct player *player, struct playlist *playlist) {
    player->cursor.entry = surviving_cursor(player, playlist);
    player->current.entry = same_entry(playlist, player->current.entry);
    player->upcoming.entry = same_entry(playlist, player->upcoming.entry);
    player->request.entry = same_entry(playlist, player->request.entry);
    player->deferred = same_entry(playlist, player->deferred);
    player->later_count = 0;
    play_order_set_playlist(&player->play_order, playlist);
    follow_length(player);

    player->uses_clock = false;
    for (size_t i = 0; i < playlist->count && !player->uses_clock; i++)
        player->uses_clock = when_uses_clock(playlist->entries[i].spec->when);
    player->stale = true;
}

void player_follow(struct player *player, const struct player *leader) {
    const struct playlist *playlist = player->play_order.playlist;
    player->current = leader->current;
    player->current.entry = same_entry(playlist, leader->current.entry);
    player->cursor = leader->cursor;
    player->cursor.entry = same_entry(playlist, leader->cursor.entry);
    player->request.entry = player->deferred = NULL;
    player->keeps_upcoming = false;
    player->due = leader->due;
    player->paused = leader->paused;
    player->paused_at = leader->paused_at;
    player->by_request = leader->by_request;
    player->stale = true;
}

void player_reconsider(struct player *player) {
    player->stale = true;
}

void player_update(struct player *player, const struct moment *moment) {
    const struct local_time *planned = &player->planned_for;
    usec offset = moment->wall - moment->now;
    if (!player->stale && moment->now < player->wake && offset == player->planned_offset &&
        moment->local.day == planned->day && moment->local.minute == planned->minute)
        return;
    plan_upcoming(player, moment);
    player->stale = false;
    player->planned_for = moment->local;
    player->planned_offset = offset;
}

void player_advance(struct player *player, const struct moment *moment, usec ready_at) {
    struct cue cue = player->upcoming;
    if (!cue.in_phase) {
        cue.start = MAX(cue.start, ready_at);
        if (moment->now - cue.start > MAX_CATCH_UP)
            cue.start = moment->now;
    }
    cue.length = play_order_length(&player->play_order, cue.entry);
    player->current = cue;
    player->due = cue.start + cue.length;
    player->paused_at = cue.start;
    player->by_request = player->request.entry != NULL;
    player->request.entry = NULL;
    if (plan_is_in_loop(player, cue.entry, LOOP_SLIDES))
        player->cursor = cue;
    player->keeps_upcoming = false;
    player->stale = true;
    player_update(player, moment);
}

void player_stand_in(struct player *player, const struct entry *entry,
                     const struct moment *moment) {
    /* A slide that is being loaded again, as for another mode, keeps its turn. */
    const struct entry *current = player->current.entry;
    if (current && current != &player_card && !player->current.in_phase && !player->request.entry) {
        player->request = player->current;
        player->request.start = moment->now;
        player->request_step = 0;
    }
    player->current = (struct cue){.entry = entry,
                                   .start = moment->now,
                                   .length = play_order_length(&player->play_order, entry)};
    player->due = moment->now + player->current.length;
    player->paused_at = moment->now;
    player->stale = true;
    player_update(player, moment);
}

struct cue player_first_fallback(struct player *player, const struct moment *moment) {
    if (plan_is_in_loop(player, player->upcoming.entry, LOOP_FALLBACK))
        return (struct cue){0};
    return plan_neighbour(player, LOOP_FALLBACK, (struct cue){0}, 1, NULL, moment);
}

void player_loaded(struct player *player, const struct entry *entry, usec clip_length,
                   usec load_time, const struct moment *moment) {
    /* A slide that was passed over gets its turn back if that is still to be had. */
    if (health_failure(&player->play_order.health, entry))
        player->keeps_upcoming = false;
    health_note_loaded(&player->play_order.health, entry, clip_length, load_time);
    follow_length(player);
    if (entry == player->deferred)
        player_go_to(player, entry, moment);
    player->stale = true;
}

void player_defer(struct player *player, const struct entry *entry) {
    if (entry == player->request.entry && player->request_step == 0)
        player->deferred = entry;
}

void player_block_storage(struct player *player, const struct entry *entry, usec until) {
    health_block_storage(&player->play_order.health, entry, until);
    player->stale = true;
}

void player_retry_all(struct player *player) {
    health_retry_all(&player->play_order.health);
    player->stale = true;
}

static void request_neighbour(struct player *player, struct cue from, int step,
                              const struct moment *moment) {
    const struct entry *current = player->current.entry;
    /* Stepping on from a slide that is still loading may well come back to the current one. */
    const struct entry *other_than = player->request.entry ? player->request.entry : current;
    struct cue cue = plan_neighbour(player, LOOP_SLIDES, from, step, other_than, moment);
    if (!cue.entry && plan_is_in_loop(player, current, LOOP_FALLBACK)) {
        from = player->request.entry ? player->request : player->current;
        cue = plan_neighbour(player, LOOP_FALLBACK, from, step, other_than, moment);
    }
    cue.start = moment->now;
    player->request = cue.entry == current ? (struct cue){0} : cue;
    player->request_step = step;
    player->stale = true;
}

bool player_failed(struct player *player, const struct entry *entry, enum error_kind kind,
                   const char *why, const struct moment *moment) {
    bool news = health_note_failed(&player->play_order.health, entry, kind, why, moment->now);
    if (entry == player->deferred && entry != player->request.entry)
        player->deferred = NULL;
    if (entry == player->request.entry && player->request_step != 0)
        request_neighbour(player, player->request, player->request_step, moment);
    else if (entry == player->request.entry)
        player->request.entry = NULL;
    player->stale = true;
    return news;
}

void player_step(struct player *player, int step, const struct moment *moment) {
    player->deferred = NULL;
    struct cue from = player->cursor;
    const struct entry *current = player->current.entry;
    if (plan_is_in_loop(player, player->request.entry, LOOP_SLIDES)) {
        from = player->request;
    } else if (step < 0 && current && current->spec->hidden && from.entry) {
        /* Back from a hidden slide is to the slide that led there. */
        player_go_to(player, from.entry, moment);
        player->request.forced = false;
        return;
    }
    request_neighbour(player, from, step, moment);
}

void player_go_to(struct player *player, const struct entry *entry, const struct moment *moment) {
    player->request = (struct cue){
        .entry = entry,
        .pass = player->cursor.pass,
        .start = moment->now,
        .length = play_order_length(&player->play_order, entry),
        .forced = !when_holds(entry->spec->when, &moment->local, moment->variables),
    };
    player->request_step = 0;
    player->deferred = NULL;
    if (entry == player->current.entry) {
        player->request.entry = NULL;
        player->due = moment->now + player->current.length;
        player->paused_at = moment->now;
        player->by_request = true;
    }
    player->stale = true;
}

void player_set_paused(struct player *player, bool paused, usec now) {
    if (paused == player->paused)
        return;
    if (paused)
        player->paused_at = now;
    else
        player->due = MAX(now, player->due + (now - player->paused_at));
    player->paused = paused;
    player->stale = true;
}

void player_cut_short(struct player *player) {
    player->current.entry = NULL;
    player->stale = true;
}

void player_hurry(struct player *player, usec now) {
    player->due = MIN(player->due, now);
    player->stale = true;
}

uint64_t player_transition_seed(const struct player *player, const struct cue *cue) {
    uint64_t place = 0;
    if (cue->entry != &player_card)
        place = (uint64_t)(cue->entry - player->play_order.playlist->entries);
    uint64_t seed = (uint64_t)cue->entry->spec->transition.seed;
    return random_mix(random_mix(seed, (uint64_t)cue->pass), place);
}

const char *player_why_skipped(const struct player *player, const struct entry *entry,
                               const struct moment *moment) {
    const struct failure *failure = health_failure(&player->play_order.health, entry);
    if (failure)
        return failure->message;
    if (entry->spec->hidden)
        return "hidden";
    if (!when_holds(entry->spec->when, &moment->local, moment->variables))
        return "not scheduled now";
    return health_can_play(&player->play_order.health, entry, moment->now)
               ? NULL
               : "waiting for its storage";
}
