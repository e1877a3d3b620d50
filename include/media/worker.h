/* The daemon's handle on a worker process, which alone parses media files.
 *
 * Every request blocks until the worker answers, dies or runs out of time, so the daemon makes them
 * on threads. The process starts with the first request, and again after it has died or when a
 * request names files that it is not confined to. Keep the
 * handle for a warm worker; destroy it after one slide for a disposable one. */
#pragma once

#include "base/process.h"

struct worker;

struct worker *worker_create(void);
/* Ends the process without waiting for it. No request may be running. */
void worker_destroy(struct worker *worker);

/* Between requests. It holds for every later process, and for the clips that this worker owns. */
void worker_set_label(struct worker *worker, struct process_label label);

/* From any thread: the running request, and every later one, fails at once. */
void worker_cancel(struct worker *worker);

/* How many workers have crashed or been killed for a limit, in this process's life. */
uint64_t worker_death_count(void);

struct confinement {
    bool landlock, seccomp;
};

/* What the latest worker to answer runs under; before that, what the kernel offers. Never blocks.
 */
struct confinement worker_confinement(void);
