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

int worker_socket(const struct worker *worker);
usec worker_time_limit(void);
/* Ends a process that has stopped answering, and says why it did. The caller frees that. */
char *worker_bury(struct worker *worker, bool timed_out);
