/* The time of `deploy --at`, in seconds since 1970. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Reads "06:00", which is the next such time, "2027-01-02", or "2027-01-02T06:00" with optional
 * seconds and offset. Without an offset it is in `zone`. A time well before `now` is refused. */
bool swap_time_parse(const char *text, int64_t now, GTimeZone *zone, int64_t *at, GError **error);
/* In this computer's zone, which it names. The caller frees it. */
char *swap_time_format(int64_t at);
