/* Keeps the parts of loaded slides current: draws overlays that have yet to be drawn, text that has
 * changed, and parts that have failed.
 *
 * A worker that is kept running draws them in batches, and all of one batch go up at the same
 * instant. A part that hangs is left to finish alone, and one that has failed is tried alone, so
 * that neither holds up the rest. */
#pragma once

#include "player/cue.h"
#include "stage/loaded_slide.h"
#include "stage/tasks.h"

struct part_updater {
    struct tasks *tasks;
    task_step *finished; /* called when a batch is in place */
    void *data;
    struct worker *worker; /* idle; a batch has it meanwhile */
    unsigned batches;      /* that `worker` has served */
    struct batch *batch;
    GSList *lone_batches;
};

#define VISIBLE_SLIDES 3

struct updated_slides {
    struct loaded_slide *visible[VISIBLE_SLIDES]; /* any may be NULL */
    struct loaded_slide *waiting; /* loaded but not yet up, so it yields to the others */
    const char *slide;            /* ${slide}, for a loaded slide that is no slide itself */
    const struct photo *photo;    /* and ${photo.*} */
};

/* Starts the batches that are needed. Returns the monotonic time at which to call it again. */
usec part_updater_update(struct part_updater *updater, const struct updated_slides *slides,
                         const struct moment *moment);
void part_updater_finish(struct part_updater *updater);
