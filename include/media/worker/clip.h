/* The worker's side of a clip. Its times go on growing as it repeats. */
#pragma once

#include "media/worker/job.h"

job_handler clip_begin;

/* Draws frames as they are asked for, once clip_begin has been answered, until the daemon goes. */
void clip_serve(void);
