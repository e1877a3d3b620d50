#pragma once

#include <stdint.h>

/* Microseconds: a span, a monotonic time, or a wall-clock time since 1970. */
typedef int64_t usec;

#define USEC_PER_MSEC INT64_C(1000)
#define USEC_PER_SEC INT64_C(1000000)
#define USEC_NEVER INT64_MAX

usec clock_monotonic(void);
usec clock_wall(void);

static inline double usec_to_seconds(usec span) {
    return (double)span / USEC_PER_SEC;
}
