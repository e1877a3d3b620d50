/* Schedules, in the local time zone. NULL is a schedule that always holds. */
#pragma once

#include "base/scope.h"

struct when;

/* One local minute. Working it out is the slow part, so it is done once for many schedules. */
struct local_time {
    int day;     /* days since 1970-01-01 */
    int weekday; /* 0 is Monday */
    int minute;  /* since midnight */
    bool known;  /* false while the clock is plainly unset, as after a boot with no RTC */
};

/* Days since 1970-01-01. */
int date_to_day(int year, int month, int day);
/* Follows a change of the system's time zone. */
struct local_time local_time_at(usec wall_time);

/* The answer changes only with the local minute and the scope. */
bool when_holds(const struct when *when, const struct local_time *now, struct scope *scope);
bool when_uses_clock(const struct when *when);
/* Adds the variables that it depends on to `names`, a set that frees its strings. */
void when_add_variables(const struct when *when, GHashTable *names);
