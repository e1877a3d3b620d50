/* Pixels to PNG and GIF; see media/encode.h. */
#pragma once

#include "media/worker/job.h"

job_handler png_make, gif_begin, gif_add, gif_end;
