/* Keeps live text current. Only the pictures and overlays whose text has changed are drawn again,
 * by a warm worker, and all of one batch replace the old ones at the same instant. */
#pragma once

#include "player/cue.h"
#include "stage/sheet.h"
#include "stage/tasks.h"

struct typesetter {
    struct tasks *tasks;
    task_step *finished; /* called when a batch is in place */
    void *data;
    struct worker *worker;
    unsigned batches; /* that `worker` has served */
    struct batch *batch;
    usec retry_at;
};

struct typesetter_sheets {
    struct sheet *visible[3]; /* any may be NULL */
    struct sheet *waiting;    /* loaded but not yet up, so it yields to the others */
    const char *slide;        /* ${slide}, for a sheet that is no slide itself */
};

/* Starts a batch if one is needed and none is running. Returns the monotonic time at which the
 * clock may next change the text. */
usec typesetter_update(struct typesetter *typesetter, const struct typesetter_sheets *sheets,
                       const struct moment *moment);
void typesetter_finish(struct typesetter *typesetter);
