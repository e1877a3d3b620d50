/* Which entries of a playlist can play, for how long, and in what order on each pass. */
#pragma once

#include "player/cue.h"
#include "player/health.h"

enum loop { LOOP_SLIDES, LOOP_FALLBACK };

struct order {
    enum loop loop;
    int64_t pass;
    GPtrArray *entries; /* hidden ones left out; NULL if this order is not worked out */
};

struct lineup {
    struct playlist *playlist;
    uint64_t shuffle_seed;
    struct order orders[2]; /* a look ahead often reaches into the next pass */
    struct health health;
};

void lineup_init(struct lineup *lineup, uint64_t shuffle_seed);
void lineup_finish(struct lineup *lineup);
void lineup_set_playlist(struct lineup *lineup, struct playlist *playlist);

/* Valid until the next call. */
const GPtrArray *lineup_order(struct lineup *lineup, enum loop loop, int64_t pass);
enum loop lineup_loop_of(const struct lineup *lineup, const struct entry *entry);

/* Whether the entry lasts exactly as long as its clip. */
bool lineup_follows_clip(const struct lineup *lineup, const struct entry *entry);
usec lineup_length(const struct lineup *lineup, const struct entry *entry);
