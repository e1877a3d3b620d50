/* The worker's side of media/clip_copy.h. */
#pragma once

#include "media/worker/job.h"

job_handler copy_begin, copy_step;
