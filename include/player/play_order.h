/* Which entries of a playlist can play, for how long, and in what order on each pass. */
#pragma once

#include "player/cue.h"
#include "player/health.h"
#include "player/rotation.h"

/* How far a search goes for a slide that is known to come round. */
#define MAX_PASSES_APART 20000

enum loop { LOOP_SLIDES, LOOP_FALLBACK };

struct pass_order {
    enum loop loop;
    int64_t pass;
    GPtrArray *entries; /* hidden ones left out; NULL if this order is not worked out */
};

struct play_order {
    struct playlist *playlist;
    uint64_t shuffle_seed;
    struct pass_order orders[2]; /* a look ahead often reaches into the next pass */
    bool *is_out;                /* as in struct rotation_context */
    GHashTable *bookmarks;       /* likewise */
    struct health health;
};

void play_order_init(struct play_order *play_order, uint64_t shuffle_seed);
void play_order_finish(struct play_order *play_order);
void play_order_set_playlist(struct play_order *play_order, struct playlist *playlist);

/* `take` passes over the files that cannot play at this moment. */
void play_order_update(struct play_order *play_order, const struct moment *moment);

void play_order_note_played(struct play_order *play_order, const struct cue *cue);

bool play_order_can_play(const struct play_order *play_order, const struct entry *entry,
                         const struct moment *moment);
/* Whether any entry of the loop can, besides `other_than`. */
bool play_order_has_playable(const struct play_order *play_order, enum loop loop,
                             const struct entry *other_than, const struct moment *moment);

/* The sum of `length` over the passes from 0 up to, but without, `pass`. */
usec play_order_time_before(const struct play_order *play_order, enum loop loop, int64_t pass,
                            entry_length *length, const void *data);

/* It may be empty. Valid until the next call. */
const GPtrArray *play_order_entries(struct play_order *play_order, enum loop loop, int64_t pass);
/* False for NULL, for a hidden entry, and for one of no playlist, such as the card. */
bool play_order_has(const struct play_order *play_order, enum loop loop, const struct entry *entry);
enum loop play_order_loop_of(const struct play_order *play_order, const struct entry *entry);

/* Whether the entry lasts exactly as long as its clip. */
bool play_order_follows_clip(const struct play_order *play_order, const struct entry *entry);
usec play_order_length(const struct play_order *play_order, const struct entry *entry);
