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
/* A worker has no sources, so what `live_text` names of them goes along as variables. Returns
 * whether any was new. */
bool call_add_values(struct call *call, const char *live_text);
/* The name that the answer gives a file in the cache, or NULL. The caller frees it. */
char *call_cache_name(const struct call *call, const char *suffix);
/* So that it can be made again. */
void call_forget_answer(struct call *call);
void call_finish(struct call *call);
#define scoped_call __attribute__((cleanup(call_finish))) struct call
