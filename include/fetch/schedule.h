/* When a source is next fetched. It goes by the wall clock, as the daemon does for `stale`. */
#pragma once

#include "base/clock.h"

#include <stdbool.h>

/* What is left of a pause. None is if it began in the future, since the clock has been set back. */
usec schedule_time_left(usec since, usec pause, usec now);

/* The pause after this many failures in a row. `retry_after` is the server's wish, or 0. */
usec schedule_back_off(int failures, usec every, bool is_unreachable, usec retry_after);
