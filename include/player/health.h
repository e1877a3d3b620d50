/* What is known of each slide from loading it. A slide that has failed stays out of the loop until
 * a try in the background succeeds, so that it never holds up another. */
#pragma once

#include "base/failure.h"
#include "show/playlist.h"

struct health {
    GHashTable *records;       /* by name */
    GHashTable *blocks;        /* by entry_group: slides that are passed over untried */
    GHashTable *pages_lengths; /* by name */
    usec last_load_time;       /* 0 if it was quick */
    usec slowest_load;         /* of all that are known */
};

struct failed_entry {
    const struct entry *entry;
    const struct failure *failure;
};

void health_init(struct health *health);
void health_copy(struct health *copy, const struct health *health);
void health_finish(struct health *health);
/* Forgets what was known of files that have changed. */
void health_set_playlist(struct health *health, const struct playlist *playlist);

/* `clip_length` is 0 for anything but a video. */
void health_note_loaded(struct health *health, const struct entry *entry, usec clip_length,
                        usec load_time);
/* How long its tables take to show all their pages. Returns whether this is new. */
bool health_note_pages_length(struct health *health, const struct entry *entry, usec length);
/* Returns whether this is new. */
bool health_note_failed(struct health *health, const struct entry *entry, enum error_kind kind,
                        const char *why, usec now);
/* Its clip failed this far in, so that a try at its start would prove nothing. */
void health_note_broke_off(struct health *health, const struct entry *entry, usec time);
/* Passes over every slide of `entry`'s group until then. */
void health_block_group(struct health *health, const struct entry *entry, usec until);
void health_retry_all(struct health *health);
/* Those with a table, whose source may have been mended. */
void health_retry_tables(struct health *health, const struct playlist *playlist);

/* NULL if it has not failed. */
const struct failure *health_failure(const struct health *health, const struct entry *entry);
bool health_can_play(const struct health *health, const struct entry *entry, usec now);
usec health_clip_length(const struct health *health, const struct entry *entry);
usec health_pages_length(const struct health *health, const struct entry *entry);
/* 0 if it has not, or has loaded since. */
usec health_broke_off_at(const struct health *health, const struct entry *entry);
/* How long its load is likely to take; 0 for no time to speak of. */
usec health_load_time(const struct health *health, const struct entry *entry);
/* Of struct failed_entry, in the playlist's order. */
GArray *health_list_failed(const struct health *health, const struct playlist *playlist);

/* The failed entry whose try is most overdue, or NULL. It is then not due for a second. */
const struct entry *health_take_retry(struct health *health, const struct playlist *playlist,
                                      usec now);
/* When a failed entry is next due for a try, which may be past. */
usec health_next_retry(const struct health *health);
usec health_next_unblock(const struct health *health, usec now);
