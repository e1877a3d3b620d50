#include "unit.h"
#include "web/manage/play_log.h"

#include <stdlib.h>
#include <unistd.h>

static int make_path(void **state) {
    g_autofree char *folder = g_dir_make_tmp("swelter-XXXXXX", NULL);
    *state = g_build_filename(folder, "plays.json", NULL);
    return 0;
}

static int remove_path(void **state) {
    g_autofree char *path = *state;
    g_autofree char *folder = g_path_get_dirname(path);
    unlink(path);
    return rmdir(folder);
}

static json_t *report(struct play_log *log, int days) {
    g_autoptr(GDateTime) last = g_date_time_new_utc(2027, 3, 1, 12, 0, 0);
    return play_log_report(log, last, days);
}

static void test_format_1_is_added_to(void **state) {
    g_file_set_contents(*state,
                        "{\"format\": 1, \"days\": {\"2027-02-28\": {\"plays\": 5, \"slides\": "
                        "{\"\": {\"a.jpg\": 2}, \"Sale\": {\"a.jpg\": 3}}}}}",
                        -1, NULL);
    struct play_log *log = play_log_create(*state);
    play_log_count(log, "2027-02-28", "a.jpg", NULL);
    play_log_save(log);
    play_log_count(log, "2027-03-01", "a.jpg", NULL);
    json_auto_t *got = report(log, 2);
    json_auto_t *expected = json_pack(
        "{s:[{s:s, s:i}, {s:s, s:i}], s:[{s:s, s:n, s:i}, {s:s, s:s, s:i}]}", "days", "date",
        "2027-02-28", "plays", 6, "date", "2027-03-01", "plays", 1, "slides", "name", "a.jpg",
        "label", "plays", 4, "name", "a.jpg", "label", "Sale", "plays", 3);
    assert_true(json_equal(got, expected));
    play_log_destroy(log);
}

static void test_it_is_bounded_and_keeps_the_totals(void **state) {
    struct play_log *log = play_log_create(*state);
    g_autoptr(GDateTime) last = g_date_time_new_utc(2027, 3, 1, 12, 0, 0);
    for (int back = PLAY_LOG_MAX_DAYS + 5; back >= 0; back--) {
        g_autoptr(GDateTime) day = g_date_time_add_days(last, -back);
        g_autofree char *date = g_date_time_format(day, "%F");
        for (int i = 0; i < (back < 10 ? PLAY_LOG_MAX_SLIDES_A_DAY + 1 : 1); i++) {
            g_autofree char *name = g_strdup_printf("%d-%d.jpg", back, i);
            play_log_count(log, date, name, NULL);
        }
    }
    play_log_save(log);
    json_auto_t *file = json_load_file(*state, 0, NULL);
    json_auto_t *got = report(log, PLAY_LOG_MAX_DAYS);
    const json_t *oldest_busy =
        json_array_get(json_object_get(got, "days"), PLAY_LOG_MAX_DAYS - 10);
    assert_int_equal(json_object_size(json_object_get(file, "days")), PLAY_LOG_MAX_DAYS);
    assert_int_equal(json_array_size(json_object_get(got, "slides")), PLAY_LOG_MAX_SLIDES);
    assert_int_equal(json_integer_value(json_object_get(oldest_busy, "plays")),
                     PLAY_LOG_MAX_SLIDES_A_DAY + 1);
    play_log_destroy(log);
}

static void test_a_later_format_is_kept_aside(void **state) {
    g_file_set_contents(*state, "{\"format\": 2}", -1, NULL);
    struct play_log *log = play_log_create(*state);
    play_log_count(log, "2027-03-01", "a.jpg", NULL);
    play_log_save(log);
    play_log_destroy(log);
    g_autofree char *aside = g_strconcat(*state, ".unread", NULL);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(aside, &text, NULL, NULL));
    assert_string_equal(text, "{\"format\": 2}");
    unlink(aside);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_format_1_is_added_to, make_path, remove_path),
        cmocka_unit_test_setup_teardown(test_it_is_bounded_and_keeps_the_totals, make_path,
                                        remove_path),
        cmocka_unit_test_setup_teardown(test_a_later_format_is_kept_aside, make_path, remove_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
