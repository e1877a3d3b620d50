/* Synchronised play: the loop laid end to end along the wall clock, from 1970 on. Its slots depend
 * on the show and the time alone, never on which files this box could open. */
#pragma once

#include "player/play_order.h"

struct timeline_view {
    struct cue now;  /* a broken file's slot holds the slide before it; none if nothing can play */
    struct cue next; /* the next other slide, if there is one */
    usec slot_end;   /* monotonic: when to look again */
};

/* What the loop of `moment`'s schedule has on at the monotonic time `at`. */
struct timeline_view timeline_look(struct play_order *play_order, enum loop loop,
                                   const struct moment *moment, usec at);

/* For a cue that is in phase: for how long the timeline before it has had slides on that lack its
 * zones. Those zones stand still for as long, on every box alike. */
usec timeline_time_without_zones(struct play_order *play_order, const struct cue *cue,
                                 const struct moment *moment);
