/* Whole screens of text: alerts, and the notices for when nothing can play. */
#pragma once

#include "media/worker/job.h"

job_handler card_make;
