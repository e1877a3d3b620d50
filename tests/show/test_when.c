#include "show/parse.h"

#include "base/placeholder.h"
#include "base/random.h"

static struct show *show_with(const char *when) {
    g_autofree char *text = g_strdup_printf("slides: []\ndisplay:\n  when: %s", when);
    return parse_cleanly(text);
}

static bool holds_at(const struct show *show, gint64 seconds) {
    struct local_time local = local_time_at(seconds * USEC_PER_SEC);
    g_autoptr(Scope) scope = scope_create(show->variables, NULL);
    return when_holds(show->display.when, &local, scope);
}

static gint64 seconds_of(const char *utc) {
    g_autofree char *whole = g_strconcat(utc, ":00Z", NULL);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, NULL);
    return g_date_time_to_unix(time);
}

/* The times are UTC, and each follows a + if the schedule holds then or a - if not. 1 January 2027
 * is a Friday, and London's clocks change on 28 March and 31 October. */
static void the_table(void **state) {
    static const char *const cases[][2] = {
        {"{days: fri, hours: 16:00-01:00}",
         "-2027-01-01T00:30 -2027-01-01T15:59 +2027-01-01T16:00 +2027-01-02T00:30 "
         "-2027-01-02T01:00 -2027-01-02T16:00"},
        {"{days: Friday, hours: 00:00-00:00}",
         "-2026-12-31T23:59 +2027-01-01T00:00 +2027-01-01T23:59 -2027-01-02T00:00"},
        {"{days: Mon\u2013Fri, hours: 9am-5pm}",
         "+2027-01-01T09:00 +2027-01-01T16:59 -2027-01-01T17:00 -2027-01-02T12:00"},
        {"{days: 'sat - mon', hours: ['12 a.m. to 12:30 AM', noon-13.30]}",
         "+2027-01-04T00:00 -2027-01-04T00:30 +2027-01-03T13:29 -2027-01-05T12:00"},
        {"{from: 2027-01-01, until: 2027-01-03, except: 2027-01-02}",
         "-2026-12-31T23:59 +2027-01-01T00:00 -2027-01-02T12:00 +2027-01-03T23:59 "
         "-2027-01-04T00:00"},
        {"{until: 2027-01-01, hours: 22:00-02:00}", "+2027-01-02T01:59 -2027-01-02T22:00"},
        {"[{days: weekends}, {hours: 07:00-08:00}]",
         "+2027-01-02T12:00 +2027-01-01T07:30 -2027-01-01T12:00"},
        {"{hours: 01:30-03:00}",
         "-2027-03-28T00:59 +2027-03-28T01:00 +2027-03-28T01:59 -2027-03-28T02:00 "
         "-2027-03-29T00:29 +2027-03-29T00:30 -2027-03-29T02:00"},
        {"{hours: 01:30-03:00}",
         "-2027-10-31T00:29 +2027-10-31T00:30 -2027-10-31T01:00 +2027-10-31T01:30 "
         "+2027-10-31T02:59 -2027-10-31T03:00 -2027-11-01T01:29 +2027-11-01T01:30"},
        {"{hours: 00:00-24:00}", "-1970-01-01T00:05 -2000-01-01T00:05 +2027-01-01T00:05"},
        {"{from: 2027-01-02T09:00, until: 2027-01-03 5:30pm}",
         "-2027-01-02T08:59 +2027-01-02T09:00 +2027-01-03T08:00 +2027-01-03T17:29 "
         "-2027-01-03T17:30"},
        {"{from: '2027-07-01T09:00:00', until: 2027-07-01T24:00}",
         "-2027-07-01T07:59 +2027-07-01T08:00 +2027-07-01T22:59 -2027-07-01T23:00"},
        {"{from: 2027-01-02T01:00, hours: 22:00-02:00}", "-2027-01-02T00:59 +2027-01-02T01:00"},
        {"{yearly: 12-01 to 01-06}",
         "-2026-11-30T23:59 +2026-12-01T00:00 +2031-01-06T23:59 -2031-01-07T00:00 "
         "-1970-01-01T00:05"},
        {"{yearly: [02-29, 03-10-03-11]}", "+2028-02-29T12:00 -2027-03-01T12:00 +2027-03-11T12:00"},
        {"{yearly: 12-31, hours: 20:00-02:00}", "+2027-01-01T01:00 -2027-01-01T21:00"},
        {"{unless: sold_out}", "+1970-01-01T00:05"},
    };
    setenv("TZ", "Europe/London", 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct show *show = show_with(cases[i][0]);
        g_auto(GStrv) probes = g_strsplit(cases[i][1], " ", -1);
        for (char **probe = probes; *probe; probe++) {
            if (holds_at(show, seconds_of(*probe + 1)) != (**probe == '+'))
                fail_msg("%s is wrong at %s", cases[i][0], *probe);
        }
        show_unref(show);
    }
}

static void variables(void **state) {
    static const char *const values[] = {"", "0", "No", " off ", "FALSE", "1", "yes", "Leek"};
    struct show *show = show_with("{if: open, unless: sold_out}");
    assert_false(holds_at(show, 0));
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_hash_table_insert(show->variables, g_strdup("open"), g_strdup(values[i]));
        assert_int_equal(holds_at(show, 0), i >= 5);
    }
    g_hash_table_insert(show->variables, g_strdup("sold_out"), g_strdup("on"));
    assert_false(holds_at(show, 0));
    show_unref(show);
}

static void is_compares_as_people_write(void **state) {
    static const char *const values[] = {"north", " NORTH ",   "south, North",
                                         "Öst",   "northeast", ""};
    struct show *show = show_with("{is: {region: [North, öst], open: true}}");
    g_hash_table_insert(show->variables, g_strdup("open"), g_strdup("yes"));
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_hash_table_insert(show->variables, g_strdup("region"), g_strdup(values[i]));
        assert_int_equal(holds_at(show, 0), i < 4);
    }
    g_hash_table_insert(show->variables, g_strdup("region"), g_strdup("north"));
    g_hash_table_insert(show->variables, g_strdup("open"), g_strdup("0"));
    assert_false(holds_at(show, 0));
    show_unref(show);
}

static void what_could_mean_two_things_is_refused(void **state) {
    static const char *const cases[][2] = {
        {"{from: 01/02/2026}", "year-month-day"},
        {"{from: 2026-02-30}", "year-month-day"},
        {"{hours: 9-5}", "am and pm"},
        {"{hours: 9-5pm}", "am and pm"},
        {"{hours: 07:00-25:00}", "24-hour"},
        {"{from: 2027-01-02T09:00Z}", "local time"},
        {"{from: 2027-01-02T09:00, until: 2027-01-02T09:00}", "until is before from"},
        {"{yearly: 25-12}", "month-day"},
        {"{yearly: 12/01}", "month-day"},
        {"{is: north}", "keys and values"},
        {"{days: t}", "write days"},
        {"{days: []}", "is empty"},
        {"{from: 2027-01-02, until: 2027-01-01}", "until is before from"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("slides: [{when: %s}]", cases[i][0]);
        assert_refused(text, cases[i][1]);
    }
}

enum { DAYS = 10, DAY = 1440 };

/* The oracle: every minute of a random window is painted onto a calendar of local days. Returns the
 * window's text. */
static char *paint_window(uint64_t *seed, GDateTime *first_day, bool open[DAYS + 1][DAY]) {
    static const char *const names[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    int first = random_between(seed, 0, 6), more = random_between(seed, 0, 6);
    int start = random_between(seed, 0, 47) * 30, length = random_between(seed, 1, 48) * 30,
        end = (start + length) % DAY;
    int limits[] = {random_between(seed, 0, 3), random_between(seed, 5, DAYS - 1),
                    random_between(seed, 0, DAYS - 1)};
    char dates[3][16];
    for (int day = 0; day < DAYS; day++) {
        g_autoptr(GDateTime) date = g_date_time_add_days(first_day, day);
        g_autofree char *text = g_date_time_format(date, "%F");
        for (int i = 0; i < 3; i++) {
            if (limits[i] == day)
                g_strlcpy(dates[i], text, sizeof dates[i]);
        }
        bool opens = day >= limits[0] && day <= limits[1] && day != limits[2] &&
                     (g_date_time_get_day_of_week(date) + 6 - first) % 7 <= more;
        for (int minute = start; opens && minute < start + length; minute++)
            open[day + (minute / DAY)][minute % DAY] = true;
    }
    return g_strdup_printf(
        "{days: %s-%s, hours: %d:%02d%cm-%d:%02d%cm, from: %s, until: %s, except: %s}",
        names[first], names[(first + more) % 7], (((start / 60) + 11) % 12) + 1, start % 60,
        "ap"[start / 720], (((end / 60) + 11) % 12) + 1, end % 60, "ap"[end / 720], dates[0],
        dates[1], dates[2]);
}

static void compare_with_the_oracle(uint64_t *seed, const char *zone_name, const char *first_noon) {
    bool open[DAYS + 1][DAY] = {0};
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(zone_name);
    g_autoptr(GDateTime) first_day = g_date_time_new_from_iso8601(first_noon, zone);
    g_autofree char *one = paint_window(seed, first_day, open);
    g_autofree char *other = paint_window(seed, first_day, open);
    g_autofree char *when = g_strdup_printf("[%s, %s]", one, other);
    struct show *show = show_with(when);
    setenv("TZ", zone_name, 1);
    for (int minute = 0; minute < (DAYS - 1) * DAY; minute++) {
        g_autoptr(GDateTime) now = g_date_time_add_minutes(first_day, minute);
        int day = g_date_time_get_day_of_year(now) - g_date_time_get_day_of_year(first_day);
        if (holds_at(show, g_date_time_to_unix(now)) !=
            open[day][(g_date_time_get_hour(now) * 60) + g_date_time_get_minute(now)])
            fail_msg("%s is wrong at %s", when, g_date_time_format_iso8601(now));
    }
    show_unref(show);
}

static void random_schedules_agree_with_an_oracle_across_clock_changes(void **state) {
    static const char *const spans[][2] = {
        {"Europe/London", "2027-03-24T12:00:00"},       {"Europe/London", "2027-10-27T12:00:00"},
        {"America/New_York", "2027-03-10T12:00:00"},    {"America/Santiago", "2027-08-31T12:00:00"},
        {"Australia/Lord_Howe", "2027-03-31T12:00:00"}, {"Asia/Kathmandu", "2028-02-25T12:00:00"}};
    uint64_t seed = 6;
    for (size_t i = 0; i < 8 * G_N_ELEMENTS(spans); i++)
        compare_with_the_oracle(&seed, spans[i / 8][0], spans[i / 8][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table),
        cmocka_unit_test(variables),
        cmocka_unit_test(is_compares_as_people_write),
        cmocka_unit_test(what_could_mean_two_things_is_refused),
        cmocka_unit_test(random_schedules_agree_with_an_oracle_across_clock_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
