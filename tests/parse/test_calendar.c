#include "parse/fixtures.h"
#include "parse/recurrence.h"

#include <libical/ical.h>
#include <string.h>

#define CALENDAR(parts) "BEGIN:VCALENDAR\r\n" parts "END:VCALENDAR\r\n"
#define EVENT(title, lines) "BEGIN:VEVENT\nSUMMARY:" title "\n" lines "\nEND:VEVENT\n"
#define TUESDAY "2026-12-29T09:30:00Z"

static usec at(const char *time) {
    g_autoptr(GDateTime) parsed = g_date_time_new_from_iso8601(time, NULL);
    return g_date_time_to_unix(parsed) * USEC_PER_SEC;
}

static struct data_options in_london(const char *now, int days) {
    g_setenv("TZ", "Europe/London", TRUE);
    return (struct data_options){.now = at(now), .days = days};
}

static struct dataset *parse(const char *text, const char *now, int days) {
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    struct data_options options = in_london(now, days);
    g_autoptr(GError) error = NULL;
    struct dataset *dataset = data_parse(bytes, &options, &error);
    if (!dataset)
        fail_msg("%s\n%s", text, error->message);
    return dataset;
}

/* Each event is "12-29 09:00–10:00 Title;". */
static void check_listed(const char *text, const char *now, int days, const char *expected) {
    g_autoptr(Dataset) dataset = parse(text, now, days);
    g_autoptr(GString) list = g_string_new(NULL);
    value_foreach(dataset, VALUE_ROOT, event) {
        g_string_append_printf(list, "%s %s %s;",
                               value_text(dataset, value_find(dataset, event, "date")) +
                                   strlen("2026-"),
                               value_text(dataset, value_find(dataset, event, "time")),
                               value_text(dataset, value_find(dataset, event, "title")));
    }
    assert_string_equal(list->str, expected);
}

static void test_record(void **state) {
    check_parsed(
        CALENDAR(
            EVENT("Caf\xc3\r\n \xa9\\, all",
                  "dtstart:20261229T090000\nDURATION:PT1H30M\nLOCATION;ALTREP=\"a:b\":Hall\nBEGIN:"
                  "VALARM\nDESCRIPTION:no\nEND:VALARM\nDESCRIPTION:<b>Bring</b>\\na\n\t pen")),
        in_london(TUESDAY, 1),
        "[{Day=Tuesday 29 "
        "December|Date=2026-12-29|Time=09:00–10:30|Start=09:00|End=10:30|Title=Café, "
        "all|Location=Hall|Description=Bring a pen|Status=now}]");
    check_parsed(CALENDAR(""), in_london(TUESDAY, 1), "[]");
}

static void test_status_and_next_change(void **state) {
    static const char *const steps[][3] = {
        {"2026-07-01T07:00:00Z", "later", "2026-07-01T08:00:00Z"},
        {"2026-07-01T08:00:00Z", "now", "2026-07-01T09:00:00Z"},
        {"2026-07-01T09:00:00Z", "past", "2026-07-01T23:00:00Z"}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(Dataset) dataset =
            parse(CALENDAR(EVENT("a", "DTSTART:20260701T090000\nDURATION:PT1H\nRRULE:FREQ=DAILY")),
                  steps[i][0], 2);
        value_id first = value_first(dataset, VALUE_ROOT);
        assert_string_equal(value_text(dataset, value_find(dataset, first, "status")), steps[i][1]);
        assert_true(dataset_valid_until(dataset) == at(steps[i][2]));
    }
}

static void test_days_and_order(void **state) {
    // clang-format off
    const char *text = CALENDAR(
        EVENT("next", "DTSTART:20261230T000000")
        EVENT("night", "DTSTART:20261228T220000\nDTEND:20261229T060000")
        EVENT("day", "DTSTART;VALUE=DATE:20261229")
        EVENT("over", "DTSTART;VALUE=DATE:20261228\nDTEND;VALUE=DATE:20261229")
        EVENT("week", "DTSTART;VALUE=DATE:20261226\nDURATION:P1W")
        EVENT("fair", "DTSTART:20261229T090000\nDTEND:20261231T170000")
        EVENT("secret", "DTSTART:20261229T090000\nCLASS:PRIVATE")
        EVENT("secret", "DTSTART:20261229T090000\nCLASS:CONFIDENTIAL")
        EVENT("off", "DTSTART:20261229T090000\nSTATUS:CANCELLED"));
    // clang-format on
    check_listed(
        text, TUESDAY, 1,
        "12-29 All day week;12-29 All day day;12-29 22:00–06:00 night;12-29 09:00–Thu 17:00 fair;");
    check_listed(text, "2026-12-30T09:00:00Z", 1,
                 "12-30 All day week;12-30 All day fair;12-30 00:00 next;");
    check_listed(text, "2026-12-31T09:00:00Z", 9, "12-31 All day week;12-31 Tue 09:00–17:00 fair;");
}

static void test_exceptions(void **state) {
    // clang-format off
    check_listed(CALENDAR(
        EVENT("moved", "UID:1\nRECURRENCE-ID:20261230T080000Z\nDTSTART:20261229T150000")
        EVENT("a", "UID:1\nDTSTART;TZID=Europe/Paris:20200101T090000\n"
                   "RRULE:FREQ=DAILY;UNTIL=20270104T080000Z;\nRDATE;VALUE=PERIOD:20270106T120000Z/PT2H\n"
                   "EXDATE;TZID=Europe/Paris:20200102T090000,20261231T090000\n"
                   "EXDATE;VALUE=DATE:20270101\nRDATE:20261229T080000Z")
        EVENT("a", "UID:1\nRECURRENCE-ID:20270102T080000Z\nSTATUS:CANCELLED")
        EVENT("a", "UID:1\nRECURRENCE-ID:20270103T080000Z\nDTSTART:20270103T080000Z\nCLASS:PRIVATE")
        EVENT("secret", "UID:2\nDTSTART:20261229T090000\nRRULE:FREQ=DAILY\nCLASS:PRIVATE")
        EVENT("secret", "UID:2\nRECURRENCE-ID:20261230T090000\nDTSTART:20261230T100000")),
        TUESDAY, 14, "12-29 08:00 a;12-29 15:00 moved;01-04 08:00 a;01-06 12:00–14:00 a;");
    // clang-format on
}

static void test_zones(void **state) {
    static const char *const names[] = {"America/New_York", "\"Eastern Standard Time\"",
                                        "/example.org/1/America/New_York", "(UTC-05:00) East"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        // clang-format off
        g_autofree char *text = g_strdup_printf(CALENDAR(
            EVENT("a", "DTSTART;TZID=%s:20200106T090000\nRRULE:FREQ=WEEKLY;INTERVAL=2")
            "BEGIN:VTIMEZONE\nTZID:(UTC-05:00) East\n"
            "BEGIN:STANDARD\nDTSTART:16010101T020000\nTZOFFSETFROM:-0400\nTZOFFSETTO:-0500\n"
            "RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11\nEND:STANDARD\n"
            "BEGIN:DAYLIGHT\nDTSTART:16010101T020000\nTZOFFSETFROM:-0500\nTZOFFSETTO:-0400\n"
            "RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3\nEND:DAYLIGHT\nEND:VTIMEZONE\n"), names[i]);
        // clang-format on
        /* New York's clocks change three weeks before London's. */
        check_listed(text, "2026-02-20T09:00:00Z", 50,
                     "02-23 14:00 a;03-09 13:00 a;03-23 13:00 a;04-06 14:00 a;");
    }
    check_listed(CALENDAR(EVENT("a", "DTSTART;TZID=GMT+0100:20261229T090000")), TUESDAY, 1,
                 "12-29 08:00 a;");
    check_refused(CALENDAR(EVENT("a", "DTSTART;TZID=Mars/Base:20261229T090000")),
                  in_london(TUESDAY, 1), "line 4: the time zone \"Mars/Base\"");
}

/* These need tzdata-legacy on Debian 13. ICU gives Asia/Calcutta for India's Windows name. */
static void test_old_zone_names(void **state) {
    // clang-format off
    check_listed(CALENDAR(
        EVENT("a", "DTSTART;TZID=India Standard Time:20261229T180000")
        EVENT("b", "DTSTART;TZID=US/Eastern:20261229T090000")
        EVENT("c", "DTSTART;TZID=CET:20261229T180000")),
        TUESDAY, 1, "12-29 12:30 a;12-29 14:00 b;12-29 17:00 c;");
    // clang-format on
}

static void test_clock_changes(void **state) {
    // clang-format off
    check_listed(CALENDAR(
        EVENT("skipped", "DTSTART:20260329T013000")
        EVENT("hours", "DTSTART:20260328T230000\nDURATION:PT4H")
        EVENT("day", "DTSTART:20260328T120000\nDURATION:P1D")),
        "2026-03-29T09:00:00Z", 1, "03-29 Sat 12:00–12:00 day;03-29 23:00–04:00 hours;03-29 02:30 skipped;");
    // clang-format on
    check_listed(CALENDAR(EVENT("twice", "DTSTART:20261025T013000\nDURATION:PT45M")),
                 "2026-10-25T09:00:00Z", 1, "10-25 01:30–01:15 twice;");
}

static void test_rules(void **state) {
    static const char *const rules[][2] = {
        {"FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "12-31 09:00 a;"},
        {"FREQ=YEARLY;BYWEEKNO=53;BYDAY=FR", "01-01 09:00 a;"},
        {"freq=weekly;byday=tu, we;bysetpos=2", "12-30 09:00 a;"},
        {"FREQ=DAILY;COUNT=364", "12-29 09:00 a;12-30 09:00 a;"},
        {"FREQ=DAILY;UNTIL=20261229", "12-29 09:00 a;"},
        {"FREQ=DAILY;UNTIL=20261229Z", "12-29 09:00 a;"},
        {"FREQ=DAILY;COUNT=364;UNTIL=20261229T090000Z", "12-29 09:00 a;"},
        {"FREQ=DAILY;UNTIL=20270201T000000Z;COUNT=363", "12-29 09:00 a;"},
        {"X-NAME=1;FREQ=WEEKLY;;BYDAY=;", "12-31 09:00 a;"},
        {"FREQ=MINUTELY;INTERVAL=524160", "12-31 09:00 a;"},
        {"FREQ=DAILY;INTERVAL=4294967297", ""},
        {"FREQ=HOURLY;INTERVAL=100", "12-29 21:00 a;01-03 01:00 a;"},
        {"FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30", ""},
        {"FREQ=MONTHLY;BYDAY=MO;BYSETPOS=9;COUNT=5", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autofree char *text =
            g_strdup_printf(CALENDAR(EVENT("a", "DTSTART:20260101T090000\nRRULE:%s")), rules[i][0]);
        check_listed(text, TUESDAY, 7, rules[i][1]);
    }
}

static void check_against_libical(GRand *random) {
    static const char *const rules[] = {"DAILY",
                                        "DAILY;BYDAY=MO,FR;BYHOUR=8,17",
                                        "WEEKLY",
                                        "WEEKLY;BYDAY=TU,SU",
                                        "WEEKLY;BYDAY=TU,SU;WKST=SU",
                                        "MONTHLY",
                                        "MONTHLY;BYMONTHDAY=-1,15",
                                        "MONTHLY;BYDAY=2WE,-1FR",
                                        "MONTHLY;BYDAY=SA,SU;BYSETPOS=2",
                                        "YEARLY",
                                        "YEARLY;BYMONTH=3,10;BYDAY=-1SU",
                                        "YEARLY;BYDAY=20MO",
                                        "YEARLY;BYYEARDAY=100,-1"};
    const char *kind = rules[g_rand_int_range(random, 0, G_N_ELEMENTS(rules))];
    g_autofree char *text =
        g_strdup_printf("FREQ=%s;INTERVAL=%d", kind, g_rand_int_range(random, 1, 4));
    struct icaltimetype start = icaltime_from_string("20200101T091500");
    icaltime_adjust(&start, g_rand_int_range(random, 0, 1500), 0, 0, 0);
    icalrecur_iterator *iterator =
        icalrecur_iterator_new(icalrecurrencetype_from_string(text), start);
    civil expected[12];
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        struct icaltimetype next = icalrecur_iterator_next(iterator);
        expected[i] = civil_make(next.year, next.month, next.day, next.hour, next.minute, 0);
    }
    icalrecur_iterator_free(iterator);
    struct ical_property rule = {.name = "RRULE", .value = text};
    int64_t steps = 0;
    struct recurrence recurrence = {&rule, civil_make(start.year, start.month, start.day, 9, 15, 0),
                                    expected[4], expected[11], &steps};
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(civil));
    civil until = 0;
    assert_true(recurrence_expand(&recurrence, times, &until, NULL));
    if (times->len != 8 || memcmp(times->data, expected + 4, 8 * sizeof(civil)) != 0)
        fail_msg("%s from %d-%d-%d", text, start.year, start.month, start.day);
}

static void test_rules_agree_with_libical(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    for (int i = 0; i < 300; i++)
        check_against_libical(random);
}

static void test_refusals(void **state) {
    struct data_options options = in_london(TUESDAY, 1);
    check_refused("BEGIN:VCALENDAR\n" EVENT("a", "DTSTART:20261229"), options, "no END:VCALENDAR");
    check_refused("BEGIN:VCALENDAR\nEND:VCAL", options, "no END:VCALENDAR");
    check_refused(CALENDAR(EVENT("a", "DTSTART:20260230")), options, "line 4: DTSTART:20260230");
    check_refused(CALENDAR(EVENT("a", "DTSTART:20261229\nRRULE:FREQ=OFTEN")), options,
                  "line 5: RRULE");
    check_refused(CALENDAR(EVENT("a", "DTSTART:20261229\nRRULE:FREQ=DAILY;INTERVAL=0")), options,
                  "line 5: RRULE");
    check_refused(CALENDAR(EVENT("a", "DTSTART:20261229\nRRULE:COUNT=2")), options,
                  "line 5: RRULE");
    check_refused(CALENDAR(EVENT("a", "DTSTART:19700101T000000\nRRULE:FREQ=SECONDLY")), options,
                  "line 5: its events repeat too often");
    check_refused(
        CALENDAR(EVENT("a", "DTSTART:19700101T000000\nRRULE:FREQ=SECONDLY;COUNT=2000000000")),
        options, "line 5: its events repeat too often");
    check_refused(CALENDAR(EVENT("a", "DTSTART:19700101T000000\nRRULE:FREQ=MINUTELY")),
                  in_london(TUESDAY, 20), "more than 20000 events");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_record),         cmocka_unit_test(test_status_and_next_change),
        cmocka_unit_test(test_days_and_order), cmocka_unit_test(test_exceptions),
        cmocka_unit_test(test_zones),          cmocka_unit_test(test_clock_changes),
        cmocka_unit_test(test_rules),          cmocka_unit_test(test_rules_agree_with_libical),
        cmocka_unit_test(test_refusals),       cmocka_unit_test(test_old_zone_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
