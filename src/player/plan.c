#include "player/plan.h"

#include "player/timeline.h"

#define MINUTE (60 * USEC_PER_SEC)

static bool is_scheduled(const struct entry *entry, const struct moment *moment) {
    return when_holds(entry->spec->when, &moment->local, moment->variables);
}

static bool can_play(const struct player *player, const struct entry *entry,
                     const struct moment *moment) {
    return is_scheduled(entry, moment) &&
           health_can_play(&player->play_order.health, entry, moment->now);
}

bool plan_is_in_loop(const struct player *player, const struct entry *entry, enum loop loop) {
    return entry && entry != &player_card && !entry->spec->hidden &&
           play_order_loop_of(&player->play_order, entry) == loop;
}

struct cue plan_neighbour(struct player *player, enum loop loop, struct cue from, int step,
                          const struct entry *other_than, const struct moment *moment) {
    int64_t pass = from.pass;
    const GPtrArray *order = play_order_entries(&player->play_order, loop, pass);
    int64_t count = order->len;
    int64_t index = step > 0 ? -1 : count;
    for (int64_t i = 0; i < count && from.entry; i++) {
        if (order->pdata[i] == from.entry)
            index = i;
    }
    /* The rest of this pass and all of the next reach every entry, however they are shuffled. */
    for (int64_t tried = 0; tried < 2 * count; tried++) {
        index += step;
        if (index < 0 || index == count) {
            index -= step * count;
            pass += step;
            order = play_order_entries(&player->play_order, loop, pass);
        }
        const struct entry *entry = order->pdata[index];
        if (entry != other_than && can_play(player, entry, moment))
            return (struct cue){entry, pass,
                                .length = play_order_length(&player->play_order, entry)};
    }
    return (struct cue){0};
}

/* A picture that is up is better than a card, while the only trouble with it will pass. */
static bool outlasts_trouble(const struct player *player, const struct moment *moment) {
    const struct entry *current = player->current.entry;
    if (!current || current->spec->hidden || !is_scheduled(current, moment))
        return false;
    const struct failure *failure = health_failure(&player->play_order.health, current);
    return !failure || failure_is_passing(failure);
}

static struct cue card_unless_up(const struct player *player, const struct moment *moment) {
    if (player->current.entry == &player_card || outlasts_trouble(player, moment))
        return (struct cue){0};
    return (struct cue){.entry = &player_card, .length = player_card.spec->duration};
}

static struct cue choose_in_turn(struct player *player, const struct moment *moment) {
    const struct entry *current = player->current.entry;
    for (enum loop loop = LOOP_SLIDES; loop <= LOOP_FALLBACK; loop++) {
        struct cue from = loop == LOOP_SLIDES ? player->cursor : player->current;
        struct cue next = plan_neighbour(player, loop, from, 1, current, moment);
        if (next.entry)
            return next;
        if (plan_is_in_loop(player, current, loop) && can_play(player, current, moment))
            return (struct cue){0};
    }
    return card_unless_up(player, moment);
}

/* Whether the current slide gives way to `next` without waiting for its time to run out. */
static bool must_leave(const struct player *player, const struct entry *next,
                       const struct moment *moment) {
    const struct entry *current = player->current.entry;
    if (!current || current == &player_card)
        return true;
    if (player->current.forced)
        return false;
    return !is_scheduled(current, moment) || (plan_is_in_loop(player, current, LOOP_FALLBACK) &&
                                              plan_is_in_loop(player, next, LOOP_SLIDES));
}

/* A clip that has been looping alone plays to its end before another slide joins it. */
static void finish_the_lap(struct player *player, usec now) {
    const struct cue *current = &player->current;
    if (player->due < now && play_order_follows_clip(&player->play_order, current->entry) &&
        !health_failure(&player->play_order.health, current->entry))
        player->due +=
            (now - player->due + current->length - 1) / current->length * current->length;
}

static void plan_in_turn(struct player *player, const struct moment *moment) {
    bool was_alone = !player->upcoming.entry;
    /* Files that keep changing would otherwise take turns at cancelling each other's loads. */
    struct cue *upcoming = &player->upcoming;
    if (player->keeps_upcoming && upcoming->start <= moment->now &&
        plan_is_in_loop(player, upcoming->entry, LOOP_SLIDES) &&
        can_play(player, upcoming->entry, moment))
        upcoming->length = play_order_length(&player->play_order, upcoming->entry);
    else
        *upcoming = choose_in_turn(player, moment);
    if (!player->upcoming.entry)
        return;
    if (must_leave(player, player->upcoming.entry, moment)) {
        player->upcoming.start = moment->now;
    } else if (player->paused) {
        player->upcoming.start = USEC_NEVER;
    } else {
        if (was_alone)
            finish_the_lap(player, moment->now);
        player->upcoming.start = player->due;
    }
}

static void plan_later(struct player *player, enum loop loop, const struct moment *moment) {
    usec horizon =
        MAX(moment->now, player->upcoming.start) + (2 * player->play_order.health.slowest_load);
    struct cue cue = player->upcoming;
    while (player->later_count < MAX_LATER_CUES) {
        cue = timeline_look(&player->play_order, loop, moment, MAX(cue.start, moment->now)).next;
        if (!cue.entry || cue.start > horizon)
            break;
        player->later[player->later_count++] = cue;
    }
}

static void plan_in_sync(struct player *player, const struct moment *moment) {
    bool away = player->paused || (player->by_request && moment->now < player->due);
    away = away && !must_leave(player, NULL, moment);
    usec at = away && !player->paused ? player->due : moment->now;
    struct timeline_view view = timeline_look(&player->play_order, LOOP_SLIDES, moment, at);
    if (!view.now.entry)
        view = timeline_look(&player->play_order, LOOP_FALLBACK, moment, at);

    if (!view.now.entry) {
        player->upcoming = card_unless_up(player, moment);
        player->upcoming.start = at;
    } else if (view.now.entry != player->current.entry) {
        player->upcoming = view.now;
    } else {
        player->upcoming = view.next;
        if (!away) {
            player->current = view.now;
            player->by_request = false;
        }
    }
    if (away)
        player->upcoming.start = USEC_NEVER;
    else if (player->upcoming.in_phase && player->play_order.health.slowest_load > 0)
        plan_later(player, play_order_loop_of(&player->play_order, player->upcoming.entry), moment);
    if (!(away && player->paused))
        player->wake = away ? player->due : view.slot_end;
}

void plan_upcoming(struct player *player, const struct moment *moment) {
    player->wake = USEC_NEVER;
    player->later_count = 0;
    if (player->request.entry)
        player->upcoming = player->request;
    else if (player->play_order.playlist->show->sync)
        plan_in_sync(player, moment);
    else
        plan_in_turn(player, moment);

    player->keeps_upcoming = !player->request.entry && !player->upcoming.in_phase;
    player->wake = MIN(player->wake, health_next_unblock(&player->play_order.health, moment->now));
    if (player->uses_clock)
        player->wake = MIN(player->wake, moment->now + MINUTE - (moment->wall % MINUTE));
}
