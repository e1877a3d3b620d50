/* Whether this box can afford to play a clip as it is. */
#pragma once

#include "media/worker/painter.h"

/* It may play two seconds of the painter's source, to measure it. */
enum copy_use clip_cost_judge(const struct worker_painter *painter);
/* What a copy of the painter's source has to hold. */
struct scaling clip_cost_copy_scaling(const struct worker_painter *painter);
