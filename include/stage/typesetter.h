/* Keeps the parts of sheets current: draws overlays that have yet to be drawn, text that has
 * changed, and parts that have failed.
 *
 * A warm worker draws them in batches, and all of one batch go up at the same instant. A part that
 * hangs is left to finish alone, and one that has failed is tried alone, so that neither holds up
 * the rest. */
#pragma once

#include "player/cue.h"
#include "stage/sheet.h"
#include "stage/tasks.h"

struct typesetter {
    struct tasks *tasks;
    task_step *finished; /* called when a batch is in place */
    void *data;
    struct worker *worker; /* warm; a batch has it meanwhile */
    unsigned batches;      /* that `worker` has served */
    struct batch *batch;
    GSList *lone_batches;
};

#define VISIBLE_SHEETS 4

struct typesetter_sheets {
    struct sheet *visible[VISIBLE_SHEETS]; /* any may be NULL */
    struct sheet *waiting;                 /* loaded but not yet up, so it yields to the others */
    const char *slide;                     /* ${slide}, for a sheet that is no slide itself */
};

/* Starts the batches that are needed. Returns the monotonic time at which to call it again. */
usec typesetter_update(struct typesetter *typesetter, const struct typesetter_sheets *sheets,
                       const struct moment *moment);
void typesetter_finish(struct typesetter *typesetter);
