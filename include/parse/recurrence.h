/* When an RRULE falls, on the clock of its DTSTART. */
#pragma once

#include "parse/ical.h"

/* How many times may be looked at for a whole calendar. */
#define RECURRENCE_MAX_STEPS 10000000

struct recurrence {
    const struct ical_property *rule;
    civil start;    /* which is left out of the result */
    civil from, to; /* both included */
    int64_t *steps; /* so far */
};

/* Adds to `times`, an array of civil, in order. An UNTIL in UTC is for the caller to apply, who
 * knows the zone: `until` is set to that instant, or else to INT64_MAX. */
bool recurrence_expand(const struct recurrence *recurrence, GArray *times, civil *until,
                       GError **error);
/* Counts other work against the same limit. */
bool recurrence_spend(int64_t *steps, int64_t more, int line, GError **error);
