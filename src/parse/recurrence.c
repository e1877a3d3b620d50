/* libical reads the rule. Its iterator is not used, since nothing bounds the search that
 * one call of it makes. */
#include "parse/recurrence.h"

#include "base/problem.h"

#include <libical/ical.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NUMBER 366
#define MAX_TIMES 100000
/* The steps that reading a rule is counted as. */
#define RULE_STEPS 100

/* One BY part. */
struct numbers {
    bool is_given;
    bool has[(2 * MAX_NUMBER) + 1];
};

struct rule {
    icalrecurrencetype_frequency frequency;
    int interval, count;
    civil length;     /* of a period, up to a week */
    civil week_shift; /* makes the start of a week a multiple of CIVIL_WEEK */
    civil until;
    struct numbers seconds, minutes, hours, month_days, year_days, weeks, months, positions;
    bool has_weekdays;
    struct numbers weekdays[7]; /* from Sunday; 0 for each one, 2 for the second and so on */
};

static void add(struct numbers *numbers, int number) {
    numbers->is_given = true;
    if (abs(number) <= MAX_NUMBER)
        numbers->has[MAX_NUMBER + number] = true;
}

static void add_list(struct numbers *numbers, const short *list, size_t size) {
    for (size_t i = 0; i < size && list[i] != ICAL_RECURRENCE_ARRAY_MAX; i++)
        add(numbers, list[i]);
}

static bool allows(const struct numbers *numbers, int64_t number) {
    return !numbers->is_given || (llabs(number) <= MAX_NUMBER && numbers->has[MAX_NUMBER + number]);
}

/* The `index`th of `count` things, from 0, each `step` of which have one number. */
static bool allows_nth(const struct numbers *numbers, int64_t index, int64_t count, int step) {
    return allows(numbers, (index / step) + 1) ||
           allows(numbers, -((count - 1 - index) / step) - 1);
}

static void add_weekday(struct rule *rule, int weekday, int position) {
    rule->has_weekdays = true;
    add(&rule->weekdays[weekday % 7], position);
}

/* What the rule does not say is as it is at the start. */
static void add_defaults(struct rule *rule, civil start) {
    GDate date = civil_date(start);
    if (!rule->has_weekdays && !rule->month_days.is_given && !rule->year_days.is_given) {
        if (rule->frequency == ICAL_WEEKLY_RECURRENCE || rule->weeks.is_given)
            add_weekday(rule, (int)g_date_get_weekday(&date), 0);
        else if (rule->frequency >= ICAL_MONTHLY_RECURRENCE)
            add(&rule->month_days, g_date_get_day(&date));
        if (rule->frequency == ICAL_YEARLY_RECURRENCE && !rule->months.is_given &&
            !rule->weeks.is_given)
            add(&rule->months, (int)g_date_get_month(&date));
    }
    if (rule->frequency > ICAL_HOURLY_RECURRENCE && !rule->hours.is_given)
        add(&rule->hours, (int)(start % CIVIL_DAY / CIVIL_HOUR));
    if (rule->frequency > ICAL_MINUTELY_RECURRENCE && !rule->minutes.is_given)
        add(&rule->minutes, (int)(start % CIVIL_HOUR / CIVIL_MINUTE));
    if (rule->frequency > ICAL_SECONDLY_RECURRENCE && !rule->seconds.is_given)
        add(&rule->seconds, (int)(start % CIVIL_MINUTE));
}

static bool read_positive(const char *text, int *number) {
    int64_t value = g_ascii_strtoll(text, NULL, 10);
    *number = (int)CLAMP(value, 0, INT_MAX);
    return *number > 0;
}

/* Reads COUNT, which libical refuses beside UNTIL, and INTERVAL, which it cuts to 16 bits. `rest`
 * gets the other parts, less the slips for which libical would refuse them all. */
static bool split_rule(const char *value, struct rule *rule, GString *rest) {
    g_autoptr(GString) part = g_string_new(NULL);
    rule->interval = 1;
    for (const char *at = value; *at; at += *at == ';') {
        for (g_string_truncate(part, 0); *at && *at != ';'; at++) {
            if (*at != ' ')
                g_string_append_c(part, g_ascii_toupper(*at));
        }
        if (part->len == 0 || g_str_has_prefix(part->str, "X-") || g_str_has_suffix(part->str, "="))
            continue;
        if (g_pattern_match_simple("UNTIL=????????Z", part->str))
            g_string_truncate(part, part->len - 1);
        int *number = g_str_has_prefix(part->str, "COUNT=")      ? &rule->count
                      : g_str_has_prefix(part->str, "INTERVAL=") ? &rule->interval
                                                                 : NULL;
        if (!number)
            g_string_append_printf(rest, "%s%s", rest->len > 0 ? ";" : "", part->str);
        else if (!read_positive(strchr(part->str, '=') + 1, number))
            return false;
    }
    return true;
}

static bool read_rule(const char *value, struct rule *rule, civil *utc_until) {
    static const civil lengths[] = {1, CIVIL_MINUTE, CIVIL_HOUR, CIVIL_DAY, CIVIL_WEEK, 0, 0};
    g_autoptr(GString) rest = g_string_new(NULL);
    if (!split_rule(value, rule, rest))
        return false;
    struct icalrecurrencetype parts = icalrecurrencetype_from_string(rest->str);
    bool is_gregorian = !parts.rscale || g_str_equal(parts.rscale, "GREGORIAN");
    free(parts.rscale);
    if (parts.freq > ICAL_YEARLY_RECURRENCE)
        return false;
    rule->frequency = parts.freq;
    rule->length = lengths[parts.freq];
    /* Other calendars' months are not known, so only the first time is. */
    if (!is_gregorian)
        rule->count = 1;
    /* Julian day 7 is a Sunday, which is libical's day 1. */
    rule->week_shift = (8 - (int)parts.week_start) % 7 * CIVIL_DAY;
    struct icaltimetype last = parts.until;
    civil until = civil_make(last.year, last.month, last.day, last.hour, last.minute, last.second);
    bool is_utc = until && icaltime_is_utc(last);
    *utc_until = is_utc ? until : INT64_MAX;
    rule->until = !until ? INT64_MAX : until + (is_utc || last.is_date ? CIVIL_DAY - 1 : 0);
    add_list(&rule->seconds, parts.by_second, G_N_ELEMENTS(parts.by_second));
    add_list(&rule->minutes, parts.by_minute, G_N_ELEMENTS(parts.by_minute));
    add_list(&rule->hours, parts.by_hour, G_N_ELEMENTS(parts.by_hour));
    add_list(&rule->month_days, parts.by_month_day, G_N_ELEMENTS(parts.by_month_day));
    add_list(&rule->year_days, parts.by_year_day, G_N_ELEMENTS(parts.by_year_day));
    add_list(&rule->weeks, parts.by_week_no, G_N_ELEMENTS(parts.by_week_no));
    add_list(&rule->months, parts.by_month, G_N_ELEMENTS(parts.by_month));
    add_list(&rule->positions, parts.by_set_pos, G_N_ELEMENTS(parts.by_set_pos));
    for (size_t i = 0; i < ICAL_BY_DAY_SIZE && parts.by_day[i] != ICAL_RECURRENCE_ARRAY_MAX; i++)
        add_weekday(rule, (int)icalrecurrencetype_day_day_of_week(parts.by_day[i]) + 6,
                    icalrecurrencetype_day_position(parts.by_day[i]));
    return true;
}

static int year_length(const GDate *date) {
    return 365 + g_date_is_leap_year(g_date_get_year(date));
}

static bool allows_week(const struct rule *rule, civil time) {
    /* A week is in the year that has its fourth day. */
    GDate fourth = civil_date(time - ((time + rule->week_shift) % CIVIL_WEEK) + (3 * CIVIL_DAY));
    return allows_nth(&rule->weeks, g_date_get_day_of_year(&fourth) - 1, year_length(&fourth), 7);
}

static bool allows_day(const struct rule *rule, civil time) {
    const struct numbers *weekday = &rule->weekdays[time / CIVIL_DAY % 7];
    if (rule->has_weekdays && !weekday->is_given)
        return false;
    GDate date = civil_date(time);
    int of_month = g_date_get_day(&date) - 1, of_year = (int)g_date_get_day_of_year(&date) - 1;
    int month_length = g_date_get_days_in_month(g_date_get_month(&date), g_date_get_year(&date));
    bool counts_in_year = rule->frequency == ICAL_YEARLY_RECURRENCE && !rule->months.is_given;
    return allows(&rule->months, g_date_get_month(&date)) &&
           allows_nth(&rule->month_days, of_month, month_length, 1) &&
           allows_nth(&rule->year_days, of_year, year_length(&date), 1) &&
           (!rule->weeks.is_given || allows_week(rule, time)) &&
           (allows(weekday, 0) ||
            (counts_in_year ? allows_nth(weekday, of_year, year_length(&date), 7)
                            : allows_nth(weekday, of_month, month_length, 7)));
}

/* Periods are the rule's seconds, or months, or whatever its frequency is, by number. */
static int64_t period_of(const struct rule *rule, civil time) {
    if (rule->length)
        return (time + rule->week_shift) / rule->length;
    GDate date = civil_date(time);
    int year = g_date_get_year(&date);
    return rule->frequency == ICAL_YEARLY_RECURRENCE
               ? year
               : (year * 12) + (int)g_date_get_month(&date) - 1;
}

static civil period_start(const struct rule *rule, int64_t period) {
    if (rule->length)
        return (period * rule->length) - rule->week_shift;
    return rule->frequency == ICAL_YEARLY_RECURRENCE
               ? civil_make((int)period, 1, 1, 0, 0, 0)
               : civil_make((int)(period / 12), (int)(period % 12) + 1, 1, 0, 0, 0);
}

/* The starts of the period's days that the rule allows, or the period's own if it is shorter. */
static int find_bases(const struct rule *rule, int64_t period, civil bases[MAX_NUMBER],
                      int64_t *steps) {
    civil start = period_start(rule, period), end = period_start(rule, period + 1);
    int count = 0;
    *steps += 1 + (MAX(end - start, 0) / CIVIL_DAY);
    if ((rule->frequency <= ICAL_HOURLY_RECURRENCE &&
         !allows(&rule->hours, start % CIVIL_DAY / CIVIL_HOUR)) ||
        (rule->frequency <= ICAL_MINUTELY_RECURRENCE &&
         !allows(&rule->minutes, start % CIVIL_HOUR / CIVIL_MINUTE)) ||
        (rule->frequency == ICAL_SECONDLY_RECURRENCE && !allows(&rule->seconds, start % 60)))
        return 0;
    for (civil base = start; base > 0 && base < end; base += CIVIL_DAY) {
        if (allows_day(rule, base))
            bases[count++] = base;
    }
    return count;
}

/* How long after each base the rule falls, as ints. */
static GArray *find_offsets(const struct rule *rule) {
    GArray *offsets = g_array_new(FALSE, FALSE, sizeof(int));
    int hours = rule->frequency > ICAL_HOURLY_RECURRENCE ? 24 : 1;
    int minutes = rule->frequency > ICAL_MINUTELY_RECURRENCE ? 60 : 1;
    int seconds = rule->frequency > ICAL_SECONDLY_RECURRENCE ? 60 : 1;
    for (int hour = 0; hour < hours; hour++) {
        for (int minute = 0; minute < minutes && (hours == 1 || allows(&rule->hours, hour));
             minute++) {
            for (int second = 0;
                 second < seconds && (minutes == 1 || allows(&rule->minutes, minute)); second++) {
                int offset = (hour * 3600) + (minute * 60) + second;
                if (seconds == 1 || allows(&rule->seconds, second))
                    g_array_append_val(offsets, offset);
            }
        }
    }
    return offsets;
}

bool recurrence_spend(int64_t *steps, int64_t more, int line, GError **error) {
    *steps += more;
    if (*steps > RECURRENCE_MAX_STEPS)
        return refuse(error, "line %d: its events repeat too often to be worked out", line);
    return true;
}

static bool expand(const struct rule *rule, const struct recurrence *recurrence, GArray *times,
                   GError **error) {
    civil to = MIN(recurrence->to, rule->until);
    /* A COUNT can only be followed from the start, which is its first. */
    civil from = rule->count > 0 ? recurrence->start : MAX(recurrence->start, recurrence->from);
    if (to < from)
        return true;
    int64_t left = rule->count > 0 ? rule->count - 1 : INT64_MAX;
    int64_t period = period_of(rule, from), last = period_of(rule, to);
    int64_t past = (period - period_of(rule, recurrence->start)) % rule->interval;
    period += past ? rule->interval - past : 0;
    g_autoptr(GArray) offsets = find_offsets(rule);
    *recurrence->steps += offsets->len;
    int line = recurrence->rule->line;
    for (; period <= last && left > 0; period += rule->interval) {
        civil bases[MAX_NUMBER];
        int64_t count = (int64_t)find_bases(rule, period, bases, recurrence->steps) * offsets->len;
        if (!recurrence_spend(recurrence->steps, count, line, error))
            return false;
        for (int64_t i = 0; i < count && left > 0; i++) {
            civil time = bases[i / offsets->len] + g_array_index(offsets, int, i % offsets->len);
            if (time <= recurrence->start || time > to ||
                !allows_nth(&rule->positions, i, count, 1))
                continue;
            left--;
            if (time >= recurrence->from)
                g_array_append_val(times, time);
            if (times->len > MAX_TIMES)
                return recurrence_spend(recurrence->steps, RECURRENCE_MAX_STEPS, line, error);
        }
    }
    return true;
}

bool recurrence_expand(const struct recurrence *recurrence, GArray *times, civil *until,
                       GError **error) {
    struct rule rule = {0};
    *until = INT64_MAX;
    if (!*recurrence->rule->value)
        return true;
    if (!read_rule(recurrence->rule->value, &rule, until))
        return ical_refuse(recurrence->rule, error);
    add_defaults(&rule, recurrence->start);
    return recurrence_spend(recurrence->steps, RULE_STEPS, recurrence->rule->line, error) &&
           expand(&rule, recurrence, times, error);
}
