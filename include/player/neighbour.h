/* Stepping through the passes, as a show that is not synchronised does. */
#pragma once

#include "player/play_order.h"

/* The nearest slide of `loop` after `from` (or before, for a `step` of -1) that can play and is not
 * `other_than`. Its start is not set. */
struct cue neighbour_find(struct play_order *play_order, enum loop loop, struct cue from, int step,
                          const struct entry *other_than, const struct moment *moment);
