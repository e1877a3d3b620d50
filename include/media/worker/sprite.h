/* Sizes and places an overlay, draws the part that this screen needs, and trims it. */
#pragma once

#include "media/worker/job.h"

job_handler sprite_make;
