/* What `every`, `take` and `order: shuffle` make of a group on each pass. It follows from the
 * pass's number alone under sync, so that screens agree. */
#pragma once

#include "show/playlist.h"

struct rotation_context {
    const struct playlist *playlist;
    const bool *is_out; /* for each entry, whether `take` passes over it; may be NULL */
    uint64_t seed;
    /* By a group's id, the file that it played last, from which it goes on when files come and go.
     * Empty under sync. */
    GHashTable *bookmarks;
};

void rotation_note_played(const struct rotation_context *context, const struct entry *entry,
                          int64_t pass);

void rotation_add_pass(const struct rotation_context *context, const struct group *group,
                       int64_t pass, GPtrArray *entries);

typedef usec entry_length(const void *data, const struct entry *entry);

/* How long the group plays in the passes from 0 up to, but without, `pass`. */
usec rotation_time_before(const struct rotation_context *context, const struct group *group,
                          int64_t pass, entry_length *length, const void *data);

/* The group that has `entry`. */
const struct group *rotation_group_of(const struct playlist *playlist, const struct entry *entry);
/* Whether `every` leaves it out of some passes. */
bool rotation_is_occasional(const struct playlist *playlist, const struct entry *entry);
