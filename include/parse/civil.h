/* Dates and times as numbers that are positive, and the same on every machine. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define CIVIL_MINUTE INT64_C(60)
#define CIVIL_HOUR INT64_C(3600)
#define CIVIL_DAY INT64_C(86400)
#define CIVIL_WEEK (7 * CIVIL_DAY)
#define CIVIL_1970 (719163 * CIVIL_DAY)

/* What some clock reads, in seconds: divided by CIVIL_DAY, it is a GDate's Julian day. An
 * "instant" is what a clock on UTC reads. */
typedef int64_t civil;

/* 0 if there is no such time. */
civil civil_make(int year, int month, int day, int hour, int minute, int second);
GDate civil_date(civil time);

static inline civil civil_midnight(civil time) {
    return time - (time % CIVIL_DAY);
}

/* "2026-12-26" and "07:00". The caller frees them. */
char *civil_format_date(civil time);
char *civil_format_time(civil time);

/* What the box's clock reads at `instant`, by the C library. Call tzset first. */
civil civil_local(civil instant);
