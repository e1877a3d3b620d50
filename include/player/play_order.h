/* Which entries of a playlist can play, for how long, and in what order on each pass. */
#pragma once

#include "player/cue.h"
#include "player/health.h"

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
    struct health health;
};

void play_order_init(struct play_order *play_order, uint64_t shuffle_seed);
void play_order_finish(struct play_order *play_order);
void play_order_set_playlist(struct play_order *play_order, struct playlist *playlist);

/* Valid until the next call. */
const GPtrArray *play_order_entries(struct play_order *play_order, enum loop loop, int64_t pass);
enum loop play_order_loop_of(const struct play_order *play_order, const struct entry *entry);

/* Whether the entry lasts exactly as long as its clip. */
bool play_order_follows_clip(const struct play_order *play_order, const struct entry *entry);
usec play_order_length(const struct play_order *play_order, const struct entry *entry);
