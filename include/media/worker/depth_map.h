/* The worker's steps in making a picture's depth map; see media/depth_map.h. */
#pragma once

#include "media/worker/job.h"

job_handler depth_map_begin, depth_map_end;
