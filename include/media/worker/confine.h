/* A worker confines itself on its first request, before it parses anything, to the system's files
 * and that request's. This cannot be undone, so a request for other files needs another process. */
#pragma once

#include "media/worker/jobs.h"

/* Runs `handler` confined, and fills in the answer's `confinement` and `out_of_reach`. */
bool confine_and_run(struct job *job, job_handler *handler, GError **error);

/* The steps below give an errno value, which is 0 also if the kernel lacks what they need. */

/* landlock.c: leaves this thread and its later ones nothing but to read `paths` and `files`, with
 * all that is below those that are folders. */
int landlock_restrict(const GPtrArray *paths, const GArray *files, bool *applied);

/* syscalls.c: leaves them only the system calls that a decoder needs. */
int syscalls_restrict(bool *applied);

/* system_files.c: the libraries, fonts and data that decoders read. Some may not exist. */
GPtrArray *system_files_list(void);

/* parent_watch.c: a thread that ends the process when the daemon has gone. */
void parent_watch_start(void);
void parent_watch_stop(void);
