/* An overlay, sized, placed and drawn, and what that takes. */
#pragma once

#include "media/worker/canvas.h"
#include "media/worker/job.h"
#include "media/worker/lettering.h"
#include "media/worker/qr.h"
#include "media/worker/source_open.h"

job_handler sprite_make;
