/* Decides which slide is up and which comes next, and when. It does no I/O and reads no clock.
 *
 * Its user calls player_update, loads `upcoming`, reports how that went, and calls player_advance
 * once the slide is both loaded and due. Until then `current` stays, so nothing is ever blank. */
#pragma once

#include "player/play_order.h"

/* The entry of the built-in card, which is cued when nothing else can play. */
extern const struct entry player_card;

#define MAX_LATER_CUES 16

/* Its user reads the fields down to `due`, and changes nothing. */
struct player {
    struct play_order play_order;
    struct cue current;  /* no entry before the first slide, or when a reload took it away */
    struct cue upcoming; /* no entry while `current` stays indefinitely */
    /* The slots after `upcoming`, in a synchronised show with slides that are slow to load. */
    struct cue later[MAX_LATER_CUES];
    size_t later_count;
    struct cue request; /* what a command asked for */
    bool paused;
    usec wake; /* when player_update may decide otherwise, commands aside */
    usec due;  /* when `current` has had its time */

    usec paused_at;
    usec timeline_lag;            /* how far a synchronised timeline is behind the wall clock */
    struct cue cursor;            /* the last slide of the main loop, to go on from */
    const struct entry *deferred; /* asked for by name, and still loading */
    bool keeps_upcoming; /* once that is due, a new playlist does not put another before it */
    int request_step;    /* which way to look further if that fails; 0 for nowhere */
    bool by_request;     /* `current` was asked for, and so leaves a synchronised timeline */
    bool uses_clock, stale;
    struct local_time planned_for;
    usec planned_offset;
};

/* `shuffle_seed` lets a box that restarts every day shuffle anew. */
void player_init(struct player *player, struct playlist *playlist, uint64_t shuffle_seed);
void player_finish(struct player *player);

/* Keeps the place, by the slides' names. */
void player_set_playlist(struct player *player, struct playlist *playlist);
/* Takes up `leader`'s place and timing, for a mirror that comes late. */
void player_follow(struct player *player, const struct player *leader);
/* Moves all its times later, as if the clock had stood still for `delay`. */
void player_shift(struct player *player, usec delay);
void player_set_timeline_lag(struct player *player, usec lag);
/* The slide lasts at least so long, for its tables' pages. */
void player_set_pages_length(struct player *player, const struct entry *entry, usec length);
/* The variables have changed. */
void player_reconsider(struct player *player);

void player_update(struct player *player, const struct moment *moment);
/* Makes `upcoming`, which has been loaded since `ready_at`, current. */
void player_advance(struct player *player, const struct moment *moment, usec ready_at);

/* When the player next needs an update or an advance. It may be past. */
usec player_next_event(const struct player *player);

/* Makes `entry` current while `upcoming` is awaited. */
void player_stand_in(struct player *player, const struct entry *entry, const struct moment *moment);
/* No entry if none of the fallback can play, or if it is the fallback that is awaited. */
struct cue player_first_fallback(struct player *player, const struct moment *moment);

/* What loading has shown; see player/health.h. */
void player_loaded(struct player *player, const struct entry *entry, usec clip_length,
                   usec load_time, const struct moment *moment);
/* Returns whether the failure is news. */
bool player_failed(struct player *player, const struct entry *entry, enum error_kind kind,
                   const char *why, const struct moment *moment);
/* `entry` is about to fail only for being late. If `goto` asked for it, it plays once it is loaded.
 */
void player_defer(struct player *player, const struct entry *entry);
void player_block_group(struct player *player, const struct entry *entry, usec until);
void player_retry_all(struct player *player);

/* `step` is 1 for the next slide and -1 for the previous one. */
void player_step(struct player *player, int step, const struct moment *moment);
void player_go_to(struct player *player, const struct entry *entry, const struct moment *moment);
void player_set_paused(struct player *player, bool paused, usec now);
/* Ends the current slide now, as when its clip breaks off. */
void player_cut_short(struct player *player);
/* The current slide has had its time, but stays if there is no other. */
void player_hurry(struct player *player, usec now);

/* Seeds the transition into `cue`: the same on every run and every machine. */
uint64_t player_transition_seed(const struct player *player, const struct cue *cue);
/* Why the loop passes over `entry`, or NULL if it does not. */
const char *player_why_skipped(const struct player *player, const struct entry *entry,
                               const struct moment *moment);
