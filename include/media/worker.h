/* The daemon's handle on a worker process, which alone parses media files.
 *
 * Every request blocks until the worker answers, dies or runs out of time, so the daemon makes them
 * on threads. The process starts with the first request, and again after it has died or when a
 * request names files that it is not confined to. Keep the handle to reuse the process; destroy it
 * after one slide for a disposable one. */
#pragma once

#include "base/process.h"
#include "media/confinement.h"

struct call;
struct worker;

struct worker *worker_create(void);

enum worker_pace {
    PACE_NORMAL,
    PACE_IDLE, /* it takes only the time that nothing else wants */
};

/* For long work, which is limited by the processor time that it uses and not by the clock. The
 * program is named as for process_start, and `title` stands for it in messages. */
struct worker *worker_create_patient(const char *folder, const char *program, const char *title,
                                     enum worker_pace pace);
/* Such a one of swelter-worker. */
struct worker *worker_create_preparer(enum worker_pace pace);
/* Ends the process without waiting for it. No request may be running. */
void worker_destroy(struct worker *worker);

/* Between requests. It holds for every later process, and for the clips that this worker owns. */
void worker_set_label(struct worker *worker, struct process_label label);

/* From any thread: the running request, and every later one, fails at once. */
void worker_cancel(struct worker *worker);

/* How many workers have crashed or been killed for a limit, in this process's life. */
uint64_t worker_death_count(void);

/* What the latest worker to answer runs under; before that, what the kernel offers. Never blocks.
 */
struct confinement worker_confinement(void);

/* For the files of this folder; see media/call.h. `owner`, which may be `worker` itself, is watched
 * for worker_cancel. */
bool worker_call(struct worker *worker, struct worker *owner, struct call *call, GError **error);

/* The rest is for a clip, which talks to its worker itself once the call has been answered. */

/* A process's socket closes a moment before it is known how it ended. */
#define WORKER_EXIT_TIME USEC_PER_SEC

/* With the label of `owner`. */
struct worker *worker_create_for(const struct worker *owner);
/* `worker` may be NULL. */
bool worker_is_cancelled(const struct worker *worker);
int worker_socket(const struct worker *worker);
/* Says whether it owes an answer, and starts its time limit again. */
void worker_expect(struct worker *worker, bool expecting);
/* Waits a moment for something to read. */
bool worker_poll(const struct worker *worker);
/* Call it often while an answer is owed. Past the time limit, it ends the process and fails. */
bool worker_check_time(struct worker *worker, GError **error);
bool worker_has_ended(struct worker *worker);
/* Lets go of a process whose socket has closed, and sets `error` to why it did. */
void worker_reap(struct worker *worker, usec timeout, GError **error);
