/* A slide's picture: fitted, laid over its background, turned, and with its maps. */
#pragma once

#include "media/worker/job.h"

job_handler picture_make;
