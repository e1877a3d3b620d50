/* Loads one sheet at a time in the background, each with a disposable worker. */
#pragma once

#include "stage/sheet.h"
#include "stage/tasks.h"

struct loader {
    struct tasks *tasks;
    task_step *finished; /* called when a sheet becomes ready */
    void *data;
    struct load_job *job;
    struct sheet *ready;
};

/* The sheet for `order` if it is ready, still the loader's. If not, it is being loaded from now on,
 * and whatever else the loader had is dropped. */
struct sheet *loader_fetch(struct loader *loader, const struct sheet_order *order,
                           const struct placeholder_values *values);
/* Hands over the ready sheet. */
struct sheet *loader_take(struct loader *loader);
void loader_drop(struct loader *loader);
