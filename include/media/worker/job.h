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
