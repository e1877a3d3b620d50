/* Which entries of a playlist can play, for how long, and in what order on each pass. */
#pragma once

#include "player/cue.h"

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
    GHashTable *records;    /* by name: failures and the lengths of clips */
};

void lineup_init(struct lineup *lineup, uint64_t shuffle_seed);
void lineup_finish(struct lineup *lineup);
/* Forgets what was known of files that have changed. */
void lineup_set_playlist(struct lineup *lineup, struct playlist *playlist);

/* Valid until the next call. */
const GPtrArray *lineup_order(struct lineup *lineup, enum loop loop, int64_t pass);
enum loop lineup_loop_of(const struct lineup *lineup, const struct entry *entry);

/* `clip_length` is 0 for anything but a video. */
void lineup_note_loaded(struct lineup *lineup, const struct entry *entry, usec clip_length);
/* Returns whether this is news. The entry is tried again after a pause that grows each time, since
 * a worker may have died for reasons of the moment. */
bool lineup_note_failed(struct lineup *lineup, const struct entry *entry, const char *why,
                        usec now);

const char *lineup_failure(const struct lineup *lineup, const struct entry *entry);
/* It has failed, and its next try is not yet due. */
bool lineup_is_resting(const struct lineup *lineup, const struct entry *entry, usec now);
usec lineup_next_retry(const struct lineup *lineup, usec now);

/* Whether the entry lasts exactly as long as its clip. */
bool lineup_follows_clip(const struct lineup *lineup, const struct entry *entry);
usec lineup_length(const struct lineup *lineup, const struct entry *entry);
