#include "unit.h"

#include "base/duration.h"
#include "base/placeholder.h"
#include "base/random.h"
#include "base/text.h"
#include "base/view.h"

#include <stdlib.h>

#define MORNING (INT64_C(1798268709) * USEC_PER_SEC) /* 2026-12-26 07:05:09 UTC */

static void durations_read_as_people_type_them(void **state) {
    static const struct {
        const char *text;
        int milliseconds;
    } cases[] = {{"10", 10000},
                 {"10s", 10000},
                 {" 10 S ", 10000},
                 {"10\u00a0s", 10000},
                 {"1,5s", 1500},
                 {"0,125s", 125},
                 {".5", 500},
                 {"500ms", 500},
                 {"1m30s", 90000},
                 {"2 min", 120000},
                 {"1 hour 2 minutes", 3720000}};
    static const char *const refused[] = {"",     "s",       "-1",  "1,500", "1.2.3",       "1m30",
                                          "1:30", "5 weeks", "1e9", "nan",   "99999999999", "\xff"};
    usec span = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(duration_parse(cases[i].text, &span));
        assert_int_equal(span, cases[i].milliseconds * USEC_PER_MSEC);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_false(duration_parse(refused[i], &span));
}

static void a_written_duration_reads_back(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        usec span = random_between(&seed, 0, i % 2 ? 70000 : 400000000) * USEC_PER_MSEC, read = -1;
        g_autofree char *text = duration_format(span);
        assert_true(duration_parse(text, &read));
        assert_int_equal(read, span);
    }
}

static void placeholders_expand_once(void **state) {
    static const char *const cases[][2] = {{"$${price}", "$4.20"},
                                           {"${$}{price}", "${price}"},
                                           {"$5 ${unset}$", "$5 $"},
                                           {"${price", "${price"},
                                           {"${nested}", "${price} %n"},
                                           {"${time} ${time:%S}", "07:05 09"},
                                           {"${date}", "Saturday 26 December 2026"},
                                           {"${slide}", "menu"}};
    g_autoptr(GHashTable) variables = variables_create();
    g_hash_table_insert(variables, g_strdup("price"), g_strdup("4.20"));
    g_hash_table_insert(variables, g_strdup("nested"), g_strdup("${price} %n"));
    g_autoptr(Scope) scope = scope_create(variables, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = placeholder_expand(
            cases[i][0], &(struct placeholder_values){scope, MORNING, "menu", NULL});
        assert_string_equal(text, cases[i][1]);
    }
}

static void a_clock_wakes_only_as_often_as_it_changes(void **state) {
    assert_int_equal(placeholder_next_change("${soup}", MORNING), USEC_NEVER);
    assert_int_equal(placeholder_next_change("${time} ${time:%%S}", MORNING),
                     MORNING + (51 * USEC_PER_SEC));
    assert_int_equal(placeholder_next_change("${time:%-S}", MORNING), MORNING + USEC_PER_SEC);
}

static void text_cannot_forge_a_log_line(void **state) {
    g_autofree char *line = text_printable("a\n<3>b\033[2J\xff\u00e9");
    assert_string_equal(line, "a\\n<3>b\\x1b[2J\ufffd\u00e9");
}

static void a_touch_lands_on_the_pixel_that_was_turned_there(void **state) {
    uint64_t seed = 2;
    for (int i = 0; i < 1000; i++) {
        struct view view = view_for_panel(640, 480, i % 4 * 90, NULL);
        struct rect pixel = {random_between(&seed, 0, view.width - 1),
                             random_between(&seed, 0, view.height - 1), 1, 1};
        struct rect turned = view_turn(&view, pixel);
        double x = (turned.x + 0.5) / 640, y = (turned.y + 0.5) / 480;
        view_unturn_point(view.rotation, &x, &y);
        assert_int_equal((int)(x * view.width), pixel.x);
        assert_int_equal((int)(y * view.height), pixel.y);
    }
}

int main(void) {
    setenv("TZ", "UTC", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_read_as_people_type_them),
        cmocka_unit_test(a_written_duration_reads_back),
        cmocka_unit_test(placeholders_expand_once),
        cmocka_unit_test(a_clock_wakes_only_as_often_as_it_changes),
        cmocka_unit_test(text_cannot_forge_a_log_line),
        cmocka_unit_test(a_touch_lands_on_the_pixel_that_was_turned_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
