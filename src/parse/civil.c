#include "parse/civil.h"

#include <time.h>

#define MAX_YEAR 9999
/* The Julian day on which that year ends. */
#define MAX_DAY 3652059

civil civil_make(int year, int month, int day, int hour, int minute, int second) {
    if (year < 1 || year > MAX_YEAR || month < 1 || month > 12 || day < 1 ||
        day > g_date_get_days_in_month(month, (GDateYear)year) || hour < 0 || hour > 24 ||
        minute < 0 || minute > 59 || second < 0 || second > 60)
        return 0;
    GDate date = {0};
    g_date_set_dmy(&date, (GDateDay)day, month, (GDateYear)year);
    return (g_date_get_julian(&date) * CIVIL_DAY) + (hour * CIVIL_HOUR) + (minute * CIVIL_MINUTE) +
           second;
}

GDate civil_date(civil time) {
    GDate date = {0};
    g_date_set_julian(&date, (guint32)CLAMP(time / CIVIL_DAY, 1, MAX_DAY));
    return date;
}

char *civil_format_date(civil time) {
    GDate date = civil_date(time);
    return g_strdup_printf("%04d-%02d-%02d", g_date_get_year(&date), (int)g_date_get_month(&date),
                           g_date_get_day(&date));
}

char *civil_format_time(civil time) {
    return g_strdup_printf("%02d:%02d", (int)(time % CIVIL_DAY / CIVIL_HOUR),
                           (int)(time % CIVIL_HOUR / CIVIL_MINUTE));
}

civil civil_local(civil instant) {
    int64_t since = instant - CIVIL_1970;
    time_t seconds = (time_t)(sizeof seconds < 8 ? CLAMP(since, INT32_MIN, INT32_MAX) : since);
    struct tm parts;
    return instant + (localtime_r(&seconds, &parts) ? parts.tm_gmtoff : 0);
}
