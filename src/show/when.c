#include "show/when.h"

#include "show/windows.h"

#include <limits.h>
#include <time.h>

/* A clock that reads earlier than this program was written has not been set. */
#define FIRST_BELIEVABLE_YEAR 2026

#define JULIAN_DAY_OF_1970 719163

int date_to_day(int year, int month, int day) {
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    return (int)g_date_get_julian(&date) - JULIAN_DAY_OF_1970;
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
           window->yearly.count || window->from.day != INT_MIN || window->until.day != INT_MAX;
}

static bool is_in_season(const struct ranges *yearly, int day) {
    if (yearly->count == 0)
        return true;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)(day + JULIAN_DAY_OF_1970));
    int of_year = ((int)g_date_get_month(&date) * 100) + g_date_get_day(&date);
    for (size_t i = 0; i < yearly->count; i++) {
        struct range range = yearly->items[i];
        if (range.first <= range.last ? of_year >= range.first && of_year <= range.last
                                      : of_year >= range.first || of_year <= range.last)
            return true;
    }
    return false;
}

/* A date alone goes by the day on which the hours open, and one with a time by the clock. */
static bool is_within_limits(const struct window *window, const struct local_time *now, int day) {
    struct limit from = window->from, until = window->until;
    bool has_begun = from.minute < 0 ? day >= from.day
                                     : now->day > from.day ||
                                           (now->day == from.day && now->minute >= from.minute);
    bool has_ended = until.minute < 0 ? day > until.day
                                      : now->day > until.day ||
                                            (now->day == until.day && now->minute >= until.minute);
    return has_begun && !has_ended;
}

static bool opens_on(const struct window *window, const struct local_time *now, int days_ago) {
    int day = now->day - days_ago;
    for (size_t i = 0; i < window->except.count; i++) {
        if (day >= window->except.items[i].first && day <= window->except.items[i].last)
            return false;
    }
    return is_within_limits(window, now, day) && is_in_season(&window->yearly, day) &&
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

static bool conditions_hold(const struct window *window, struct scope *scope) {
    for (size_t i = 0; i < window->is.count; i++) {
        const char *actual = scope_lookup(scope, window->is.items[i].name);
        char **wanted = window->is.items[i].values;
        while (*wanted && !condition_matches(*wanted, actual ? actual : ""))
            wanted++;
        if (!*wanted)
            return false;
    }
    return (!window->if_variable || scope_is_true(scope, window->if_variable)) &&
           (!window->unless_variable || !scope_is_true(scope, window->unless_variable));
}

bool when_holds(const struct when *when, const struct local_time *now, struct scope *scope) {
    for (size_t i = 0; when && i < when->count; i++) {
        const struct window *window = &when->windows[i];
        if (conditions_hold(window, scope) &&
            (!window_uses_clock(window) || (now->known && is_open(window, now))))
            return when_holds(when->also, now, scope);
    }
    return !when;
}

bool when_uses_clock(const struct when *when) {
    for (size_t i = 0; when && i < when->count; i++) {
        if (window_uses_clock(&when->windows[i]))
            return true;
    }
    return when && when_uses_clock(when->also);
}

void when_add_variables(const struct when *when, GHashTable *names) {
    for (size_t i = 0; when && i < when->count; i++) {
        const struct window *window = &when->windows[i];
        if (window->if_variable)
            g_hash_table_add(names, g_strdup(window->if_variable));
        if (window->unless_variable)
            g_hash_table_add(names, g_strdup(window->unless_variable));
        for (size_t k = 0; k < window->is.count; k++)
            g_hash_table_add(names, g_strdup(window->is.items[k].name));
    }
}
