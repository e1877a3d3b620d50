/* One request to a worker, for the files of this folder. */
#pragma once

#include "media/message.h"

struct call {
    struct request request;
    struct attachments sent;
    struct answer answer;
    struct attachments received;
};

/* `context` may be NULL. */
void call_init(struct call *call, enum request_kind kind, const struct load_context *context);
void call_set_picture(struct call *call, const struct picture_request *request);
void call_finish(struct call *call);
#define scoped_call __attribute__((cleanup(call_finish))) struct call

/* `owner`, which may be `worker` itself, is watched for worker_cancel. */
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
void worker_reap(struct worker *worker, usec patience, GError **error);
