#include "fleet/release/swap_time.h"

#include "base/problem.h"

/* So that the current minute, typed by hand, means at once. */
#define GRACE_SECONDS 60

enum { DATE = 1, HOUR, MINUTE, SECOND, OFFSET, PART_COUNT };

static GDateTime *time_on(const char *date, char **parts, GTimeZone *zone) {
    g_autofree char *whole =
        g_strdup_printf("%sT%s%s:%s:%s%s", date, *parts[HOUR] && !parts[HOUR][1] ? "0" : "",
                        *parts[HOUR] ? parts[HOUR] : "00", *parts[MINUTE] ? parts[MINUTE] : "00",
                        *parts[SECOND] ? parts[SECOND] : "00", parts[OFFSET]);
    return g_date_time_new_from_iso8601(whole, zone);
}

static GDateTime *next_time_of_day(char **parts, int64_t now, GTimeZone *zone) {
    g_autoptr(GDateTime) universal = g_date_time_new_from_unix_utc(now);
    /* The zone's date may be a day either side of the universal one. */
    for (int days = -1; days <= 2; days++) {
        g_autoptr(GDateTime) day = g_date_time_add_days(universal, days);
        g_autofree char *date = g_date_time_format(day, "%F");
        g_autoptr(GDateTime) time = time_on(date, parts, zone);
        if (time && g_date_time_to_unix(time) > now - GRACE_SECONDS)
            return g_steal_pointer(&time);
    }
    return NULL;
}

static GDateTime *read_time(const char *text, int64_t now, GTimeZone *zone) {
    g_autoptr(GRegex) regex = g_regex_new(
        "^\\s*(?:(\\d{4}-\\d\\d-\\d\\d)(?:[T ]|\\s*$))?"
        "(?:(\\d\\d?)[:.](\\d\\d)(?::(\\d\\d(?:\\.\\d+)?))?(Z|[+-]\\d\\d(?::?\\d\\d)?)?)?\\s*$",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return NULL;
    g_auto(GStrv) parts = g_new0(char *, PART_COUNT + 1);
    for (int i = 0; i < PART_COUNT; i++) {
        char *part = g_match_info_fetch(match, i);
        parts[i] = part ? part : g_strdup("");
    }
    if (*parts[DATE])
        return time_on(parts[DATE], parts, zone);
    return *parts[HOUR] ? next_time_of_day(parts, now, zone) : NULL;
}

bool swap_time_parse(const char *text, int64_t now, GTimeZone *zone, int64_t *at, GError **error) {
    g_autoptr(GDateTime) time = read_time(text, now, zone);
    if (!time)
        return refuse(error, "--at takes a time on the 24-hour clock, such as 06:00, "
                             "2027-01-02T06:00 or 2027-01-02T06:00+01:00");
    *at = g_date_time_to_unix(time);
    if (*at <= now - GRACE_SECONDS)
        return refuse(error, "%s has passed; leave out --at to deploy at once", text);
    return true;
}

char *swap_time_format(int64_t at) {
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(at);
    return time ? g_date_time_format(time, at % 60 ? "%F %T %Z" : "%F %R %Z") : g_strdup("?");
}
