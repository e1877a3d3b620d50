/* A source's file, parsed. */
#pragma once

#include "media/worker/job.h"

job_handler data_make;
