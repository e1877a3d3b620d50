/* A worker confines itself on its first request, before it parses anything, to the system's files
 * and that request's. This cannot be undone, so a request for other files needs another process. */
#pragma once

#include "media/worker/job.h"

/* Runs `handler` confined, and fills in the answer's `confinement` and `out_of_reach`. */
bool confine_and_run(struct job *job, job_handler *handler, GError **error);
