/* Loads slides in the background, each with a disposable worker. On every update its user
 * says which it wants, and then sweeps away the rest. */
#pragma once

#include "stage/loaded_slide.h"
#include "stage/tasks.h"

struct load {
    struct load_key key;
    struct loaded_slide *loaded; /* NULL while it runs */
    usec started;
    bool outdated; /* a file changed while it ran; it goes on, or it might never finish */
    bool wanted;   /* since the last sweep */

    /* For the loader's user. */
    bool detached; /* it runs to its end, wanted or not */
    bool is_retry, is_late;
    usec due_since, ready_at; /* USEC_NEVER at first */

    struct load_job *job;
};

struct loader {
    struct tasks *tasks;
    task_step *finished; /* called when a loaded slide becomes ready */
    void *data;
    GPtrArray *loads;
};

void loader_init(struct loader *loader, struct tasks *tasks, task_step *finished, void *data);
void loader_finish(struct loader *loader);

/* The load of that key, though perhaps of older files; or NULL. */
struct load *loader_find(const struct loader *loader, const struct load_key *key);
/* Finds or starts it. If there is no room for more hung work, it has failed at once. With `urgent`,
 * a loaded slide whose files changed while it was loading will do. */
struct load *loader_want(struct loader *loader, const struct load_key *key,
                         const struct placeholder_values *values, usec now, bool urgent);
/* Adds a slide that was loaded in some other way, and takes it over. */
void loader_add(struct loader *loader, struct loaded_slide *loaded, usec now);

/* These two end `load`. */
struct loaded_slide *loader_take(struct loader *loader, struct load *load);
void loader_drop(struct loader *loader, struct load *load);

/* Returns whether any load is still running. */
bool loader_sweep(struct loader *loader);
