/* The player's choice of what comes next. */
#pragma once

#include "player/player.h"

/* Sets `upcoming` and `wake`. */
void plan_upcoming(struct player *player, const struct moment *moment);

/* The nearest slide of `loop` after `from` (or before, for a `step` of -1) that can play and is not
 * `other_than`. Its start is not set. */
struct cue plan_neighbour(struct player *player, enum loop loop, struct cue from, int step,
                          const struct entry *other_than, const struct moment *moment);

bool plan_is_in_loop(const struct player *player, const struct entry *entry, enum loop loop);
