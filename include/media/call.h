/* One request to a worker, for the files of this folder. */
#pragma once

#include "media/message.h"

struct call {
    struct worker_request request;
    struct attachments sent;
    struct answer answer;
    struct attachments received;
};

/* `context` may be NULL. */
void call_init(struct call *call, enum request_kind kind, const struct load_context *context);
void call_set_picture(struct call *call, const struct picture_request *request);
void call_finish(struct call *call);
#define scoped_call __attribute__((cleanup(call_finish))) struct call
