#include "base/clock.h"

#include <glib.h>

usec clock_monotonic(void) {
    return g_get_monotonic_time();
}

usec clock_wall(void) {
    return g_get_real_time();
}
