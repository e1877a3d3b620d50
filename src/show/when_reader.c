#include "show/when_reader.h"

#include "base/placeholder.h"
#include "show/values.h"
#include "show/windows.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define TO "\\s*(?:-|\u2013|\u2014|\u2212|to\\b|\\.\\.)\\s*"
#define CLOCK_TIME                                                                                 \
    "(?:(\\d{1,2})(?:[:.h](\\d\\d)?(?::00)?)?\\s*(?:([ap])\\.?m\\.?)?|(noon|midnight))"
#define DATE "(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)"
#define DAY_OF_YEAR "(\\d\\d?)-(\\d\\d?)"
#define MAX_GROUPS 8

typedef bool range_parser(char **groups, struct range *range);

struct range_syntax {
    const char *pattern;
    range_parser *parse;
    const char *advice;
};

static int number(const char *digits) {
    return (int)strtol(digits, NULL, 10);
}

static int weekday_of(const char *word) {
    static const char *const names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday"};
    for (int day = 0; day < 7; day++) {
        if (g_str_has_prefix(names[day], word) || g_str_has_prefix(word, names[day]))
            return day;
    }
    return -1;
}

static bool parse_days(char **groups, struct range *range) {
    if (g_str_has_prefix(groups[0], "weekday"))
        *range = (struct range){0, 4};
    else if (g_str_has_prefix(groups[0], "weekend"))
        *range = (struct range){5, 6};
    else if (g_str_equal(groups[0], "daily"))
        *range = (struct range){0, 6};
    else
        *range = (struct range){weekday_of(groups[0]), weekday_of(groups[*groups[1] ? 1 : 0])};
    return range->first >= 0 && range->last >= 0;
}

/* The groups of one CLOCK_TIME; -1 if there is no such time. */
static int minute_of(char **groups) {
    if (*groups[3])
        return *groups[3] == 'n' ? 12 * 60 : 0;
    int hour = number(groups[0]);
    int minute = number(groups[1]);
    if (minute > 59 ||
        (*groups[2] ? hour < 1 || hour > 12 : (hour * 60) + minute > MINUTES_PER_DAY))
        return -1;
    if (*groups[2])
        hour = (hour % 12) + (*groups[2] == 'p' ? 12 : 0);
    return ((hour * 60) + minute) % MINUTES_PER_DAY;
}

/* Whether a time could as well be twelve hours later, as the 5 of "9-5". */
static bool is_loose(char **groups) {
    return *groups[0] && !*groups[2] && *groups[0] != '0' && number(groups[0]) <= 12;
}

static bool parse_hours(char **groups, struct range *range) {
    char **end = groups + 4;
    *range = (struct range){minute_of(groups), minute_of(end)};
    bool ambiguous = (is_loose(groups) && *end[2]) || (is_loose(end) && *groups[2]) ||
                     (is_loose(groups) && is_loose(end) && range->last < range->first);
    return range->first >= 0 && range->last >= 0 && !ambiguous;
}

static bool parse_date(char **groups, int *day) {
    int year = number(groups[0]);
    if (!g_date_valid_dmy((GDateDay)number(groups[2]), (GDateMonth)number(groups[1]),
                          (GDateYear)year))
        return false;
    *day = date_to_day(year, number(groups[1]), number(groups[2]));
    return true;
}

static bool parse_dates(char **groups, struct range *range) {
    return parse_date(groups, &range->first) &&
           parse_date(groups + (*groups[3] ? 3 : 0), &range->last) && range->first <= range->last;
}

/* The day, and its minute or -1. */
static bool parse_limit(char **groups, struct range *range) {
    bool has_time = *groups[3] || *groups[6];
    range->last = has_time ? minute_of(groups + 3) : -1;
    if (!parse_date(groups, &range->first))
        return false;
    range->first += number(groups[3]) == 24;
    return !has_time || range->last >= 0;
}

static bool parse_day_of_year(char **groups, int *day) {
    static const GDateYear leap_year = 2028;
    *day = (number(groups[0]) * 100) + number(groups[1]);
    return g_date_valid_dmy((GDateDay)number(groups[1]), (GDateMonth)number(groups[0]), leap_year);
}

static bool parse_season(char **groups, struct range *range) {
    return parse_day_of_year(groups, &range->first) &&
           parse_day_of_year(groups + (*groups[2] ? 2 : 0), &range->last);
}

#define DATE_ADVICE                                                                                \
    "write a date as year-month-day, such as 2026-02-01, so that day and month cannot be mixed up"

static const struct range_syntax days = {"^([a-z]{2,})\\.?(?:" TO "([a-z]{2,})\\.?)?$", parse_days,
                                         "write days such as sat, mon-fri or weekends"};
static const struct range_syntax hours = {
    "^" CLOCK_TIME TO CLOCK_TIME "$", parse_hours,
    "write hours on the 24-hour clock, as 09:00-17:00, or with am and pm on both times"};
static const struct range_syntax one_date = {"^" DATE "(?:(?:t|\\s+)" CLOCK_TIME ")?$", parse_limit,
                                             DATE_ADVICE
                                             "; a local time may follow, as in 2026-02-01T09:00"};
static const struct range_syntax seasons = {
    "^" DAY_OF_YEAR "(?:" TO DAY_OF_YEAR ")?$", parse_season,
    "write month-day with no year, such as 12-25, or 12-01 to 01-06"};
static const struct range_syntax dates = {"^" DATE "(?:" TO DATE ")?$", parse_dates, DATE_ADVICE};

static bool parse_range(const struct range_syntax *syntax, const char *text, struct range *range) {
    g_autoptr(GRegex) regex = g_regex_new(syntax->pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    g_autofree char *lower = g_strstrip(g_ascii_strdown(plain, -1));
    if (!g_regex_match(regex, lower, 0, &match))
        return false;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);
    for (int i = 1; i <= MAX_GROUPS; i++) {
        char *group = g_match_info_fetch(match, i);
        g_ptr_array_add(groups, group ? group : g_strdup(""));
    }
    return syntax->parse((char **)groups->pdata, range);
}

/* One item, a list of them, or several with commas between. */
static void read_ranges(struct reader *reader, yaml_node_t *node, const struct key *key,
                        void *field) {
    const struct range_syntax *syntax = key->detail;
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
    for (size_t i = 0; i < node_count(node); i++) {
        yaml_node_t *item = node_item(node, i);
        const char *text = reader_scalar(reader, item, key->name);
        g_auto(GStrv) parts = g_strsplit(text ? text : "", ",", 400);
        for (char **part = parts; *part; part++) {
            struct range range = {0};
            if (parse_range(syntax, *part, &range))
                g_array_append_val(ranges, range);
            else
                reader_error(reader, item, "%s cannot be \"%s\"; %s", key->name, g_strstrip(*part),
                             syntax->advice);
        }
    }
    if (ranges->len == 0 && !reader->failed && syntax != &dates)
        reader_error(reader, node, "%s is empty; %s", key->name, syntax->advice);
    size_t count = ranges->len;
    *(struct ranges *)field =
        (struct ranges){reader_keep(reader, g_array_free(ranges, FALSE)), count};
}

static void read_days(struct reader *reader, yaml_node_t *node, const struct key *key,
                      void *field) {
    struct ranges ranges;
    unsigned bits = 0;
    read_ranges(reader, node, key, &ranges);
    for (size_t i = 0; i < ranges.count; i++) {
        struct range range = ranges.items[i];
        for (int day = range.first; day <= range.last + (range.last < range.first ? 7 : 0); day++)
            bits |= 1U << (day % 7);
    }
    *(unsigned *)field = bits;
}

static void read_date(struct reader *reader, yaml_node_t *node, const struct key *key,
                      void *field) {
    struct ranges ranges;
    read_ranges(reader, node, key, &ranges);
    if (ranges.count > 1)
        reader_error(reader, node, "%s takes one date", key->name);
    else if (ranges.count == 1)
        *(struct limit *)field = (struct limit){ranges.items[0].first, ranges.items[0].last};
}

static void read_variable(struct reader *reader, yaml_node_t *node, const struct key *key,
                          void *field) {
    const char *name = reader_scalar(reader, node, key->name);
    g_autoptr(GError) error = NULL;
    if (name && !variable_check_name(name, &error))
        reader_error(reader, node, "%s", error->message);
    *(char **)field = reader_keep(reader, g_strdup(name));
}

#define AT(member) offsetof(struct window, member)

static const struct key window_keys[] = {
    {"days", read_days, AT(days), .detail = &days},
    {"hours", read_ranges, AT(hours), .detail = &hours},
    {"from", read_date, AT(from), .detail = &one_date},
    {"until", read_date, AT(until), .detail = &one_date},
    {"except", read_ranges, AT(except), .detail = &dates},
    {"yearly", read_ranges, AT(yearly), .detail = &seasons},
    {"is", read_conditions, AT(is), .detail = NULL},
    {"if", read_variable, AT(if_variable), .detail = NULL},
    {"unless", read_variable, AT(unless_variable), .detail = NULL},
    {0},
};

void read_when(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct when *when = reader_allocate(reader, 1, sizeof *when);
    node = reader_alone(reader, node);
    when->count = node_count(node);
    when->also = reader->folder_when;
    when->windows = reader_allocate(reader, when->count, sizeof *when->windows);
    for (size_t i = 0; i < when->count; i++) {
        struct window *window = &when->windows[i];
        *window = (struct window){.days = EVERY_DAY, .from = {INT_MIN, -1}, .until = {INT_MAX, -1}};
        reader_mapping(reader, node_item(node, i), key->name, window_keys, window);
        struct limit from = window->from, until = window->until;
        if (from.day > until.day ||
            (from.day == until.day && until.minute >= 0 && until.minute <= from.minute))
            reader_error(reader, node_item(node, i), "until is before from");
    }
    *(const struct when **)field = when->count ? when : when->also;
}
