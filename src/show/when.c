#include "show/when.h"

#include "base/placeholder.h"
#include "show/windows.h"

#include <limits.h>
#include <time.h>

/* A clock that reads earlier than this program was written has not been set. */
#define FIRST_BELIEVABLE_YEAR 2026

int date_to_day(int year, int month, int day) {
    static const int julian_day_of_1970 = 719163;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    return (int)g_date_get_julian(&date) - julian_day_of_1970;
}

struct local_time local_time_at(usec wall_time) {
    time_t seconds = (time_t)(wall_time / USEC_PER_SEC);
    struct tm local = {0};
    tzset();
    if (!localtime_r(&seconds, &local))
        return (struct local_time){0};
    return (struct local_time){
        .day = date_to_day(local.tm_year + 1900, local.tm_mon + 1, local.tm_mday),
        .weekday = (local.tm_wday + 6) % 7,
        .minute = (local.tm_hour * 60) + local.tm_min,
        .known = local.tm_year + 1900 >= FIRST_BELIEVABLE_YEAR,
    };
}

static bool window_uses_clock(const struct window *window) {
    return window->days != EVERY_DAY || window->hours.count || window->except.count ||
           window->from != INT_MIN || window->until != INT_MAX;
}

static bool opens_on(const struct window *window, const struct local_time *now, int days_ago) {
    int day = now->day - days_ago;
    for (size_t i = 0; i < window->except.count; i++) {
        if (day >= window->except.items[i].first && day <= window->except.items[i].last)
            return false;
    }
    return day >= window->from && day <= window->until &&
           (window->days >> ((now->weekday + 7 - days_ago) % 7) & 1);
}

static bool is_open(const struct window *window, const struct local_time *now) {
    for (size_t i = 0; i < window->hours.count; i++) {
        struct range hours = window->hours.items[i];
        bool overnight = hours.last <= hours.first;
        if (now->minute >= hours.first && (overnight || now->minute < hours.last) &&
            opens_on(window, now, 0))
            return true;
        if (overnight && now->minute < hours.last && opens_on(window, now, 1))
            return true;
    }
    return window->hours.count == 0 && opens_on(window, now, 0);
}

bool when_holds(const struct when *when, const struct local_time *now, GHashTable *variables) {
    for (size_t i = 0; when && i < when->count; i++) {
        const struct window *window = &when->windows[i];
        if ((!window->if_variable || variable_is_true(variables, window->if_variable)) &&
            (!window->unless_variable || !variable_is_true(variables, window->unless_variable)) &&
            (!window_uses_clock(window) || (now->known && is_open(window, now))))
            return true;
    }
    return !when;
}

bool when_uses_clock(const struct when *when) {
    for (size_t i = 0; when && i < when->count; i++) {
        if (window_uses_clock(&when->windows[i]))
            return true;
    }
    return false;
}

void when_add_variables(const struct when *when, GHashTable *names) {
    for (size_t i = 0; when && i < when->count; i++) {
        const struct window *window = &when->windows[i];
        if (window->if_variable)
            g_hash_table_add(names, g_strdup(window->if_variable));
        if (window->unless_variable)
            g_hash_table_add(names, g_strdup(window->unless_variable));
    }
}
