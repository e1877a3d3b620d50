/* One request, as a worker carries it out. */
#pragma once

#include "media/message.h"

struct job {
    struct worker_request request; /* with its pointers restored */
    struct attachments received;
    struct answer answer;
    struct attachments sent;
};

typedef bool job_handler(struct job *job, GError **error);

/* If not, it says that `program` is not to be started by hand. */
bool job_has_socket(const char *program);
/* Takes one request for `answer` to answer. Both return false once the other side has gone. */
bool job_serve(bool (*answer)(struct job *job));
