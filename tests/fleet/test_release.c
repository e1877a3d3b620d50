#include "fleet/files.h"
#include "fleet/release/check.h"
#include "fleet/release/order.h"
#include "fleet/release/swap_time.h"
#include "unit.h"

#define HASH "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define FILE_AT(path) "{'path':'" path "','sha256':'" HASH "','size':1,'changed':0}"
#define WITH(folders, files) "{'format':1,'folders':[" folders "],'files':[" files "]}"

/* Single quotes stand for double ones. */
static struct manifest *parse(const char *text, GError **error) {
    g_autoptr(GBytes) bytes =
        g_bytes_new_take(g_strdelimit(g_strdup(text), "'", '"'), strlen(text));
    g_autofree char *id = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    return manifest_verify(bytes, id, error);
}

static void assert_refused(const char *text, const char *reason) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Manifest) manifest = parse(text, &error);
    assert_null(manifest);
    assert_contains(error->message, reason);
}

static void a_manifest_of_format_1_is_read_and_written(void **state) {
    const char *text = "{'format':1,'config':'s.yaml','folders':['é','é/-b'],'files':[" FILE_AT(
        "s.yaml") "," FILE_AT("é/-b/..a b\\\\c") "]}";
    g_autoptr(Manifest) manifest = parse(text, NULL);
    assert_non_null(manifest);
    assert_string_equal(manifest_file(manifest, 1)->path, "é/-b/..a b\\c");
    g_autoptr(GBytes) dumped = manifest_dump(manifest);
    g_autofree char *again = g_strndup(g_bytes_get_data(dumped, NULL), g_bytes_get_size(dumped));
    assert_string_equal(g_strdelimit(again, "\"", '\''), text);
    g_autoptr(GError) error = NULL;
    assert_null(manifest_verify(dumped, HASH, &error));
    assert_contains(error->message, "checksum");
}

static void a_manifest_has_only_plain_files_inside_it(void **state) {
    static const char *const cases[][2] = {
        {WITH("", FILE_AT("../a")), "not a plain path"},
        {WITH("", FILE_AT("/a")), "not a plain path"},
        {WITH("'a'", FILE_AT("a/../../b")), "not a plain path"},
        {WITH("'a'", FILE_AT("a//b")), "not a plain path"},
        {WITH("'..'", ""), "not a plain path"},
        {WITH("", FILE_AT(".")), "not a plain path"},
        {WITH("", FILE_AT("")), "empty"},
        {WITH("7", ""), "empty"},
        {WITH("", FILE_AT("a\\nb")), "control character"},
        {WITH("", FILE_AT("a\\u0000b")), "malformed"},
        {WITH("", FILE_AT("a") "," FILE_AT("a")), "twice"},
        {WITH("'a'", FILE_AT("a")), "twice"},
        {WITH("", FILE_AT("a") "," FILE_AT("a/b")), "no folder"},
        {WITH("", "{'path':'a','link':'b'}"), "not a plain file"},
        {WITH("", "{'path':'a','sha256':'" HASH "','size':1,'changed':0,'mode':511}"),
         "plain file"},
        {WITH("", "{'path':'a','sha256':'../a','size':1,'changed':0}"), "not a plain file"},
        {WITH("", "{'path':'a','sha256':'" HASH "','size':-1,'changed':0}"), "not a plain file"},
        {"{'format':1,'config':'../a','folders':[],'files':[]}", "none of its files"},
        {"{'format':2}", "upgrade"},
        {"[]", "malformed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
    g_autofree char *name = g_strnfill(256, 'a');
    g_autofree char *long_name = g_strdup_printf(WITH("'%s'", ""), name);
    assert_refused(long_name, "255 bytes");
    g_autoptr(GString) many = g_string_new("{'format':1,'files':[],'folders':['a'");
    for (int i = 0; i < MANIFEST_MAX_ENTRIES; i++)
        g_string_append_printf(many, ",'%d'", i);
    assert_refused(g_string_append(many, "]}")->str, "more than 20000");
}

static void a_show_names_nothing_outside_its_folder(void **state) {
    static const char *const shows[] = {
        "slides: [../x.png]",
        "slides: [a/../../x.png]",
        "slides: [FOLDER/x.png]",
        "slides: [../NAME/x.png]",
        "slides: [{folder: ..}]",
        "slides: [{video: /x.mp4}]",
        "slides: [{image: x.png, maps: /x.png}]",
        "slides: [{image: x.png, maps: {haze: {file: /x.png}}}]",
        "slides: [{overlays: [{svg: /x.svg}]}]",
        "slides: [{table: /x.csv}]",
        "slides: [{table: {source: x.csv, logo: /x.png}}]",
        "slides: [{table: {source: x.csv, backdrop: /x.png}}]",
        "{slides: [], overlays: [{image: /x.png}]}",
        "{slides: [], fallback: /x.png}",
        "{slides: [], include: [{file: /x.yaml, optional: true}]}",
        "{slides: [], sources: {a: {file: /x.csv}}}",
        "{slides: [], sources: {a: {url: 'https://example.org/', header_file: /x}}}",
        "{slides: [], sources: {a: {url: 'https://example.org/', ca: /x}}}",
        "zones: {a: {slides: [/x.png]}}",
        "slides: [{zones: {a: {fallback: /x.png}}}]",
        "outputs: {HDMI-A-1: {slides: [/x.png]}}",
    };
    g_autofree char *folder = g_dir_make_tmp("swelter-XXXXXX", NULL);
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *path = g_build_filename(folder, "s.yaml", NULL);
    g_autoptr(Manifest) manifest =
        parse("{'format':1,'config':'s.yaml','folders':[],'files':[" FILE_AT("s.yaml") "]}", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(shows); i++) {
        g_autoptr(GString) show = g_string_new(shows[i]);
        g_string_replace(show, "NAME", name, 1);
        g_string_replace(show, "FOLDER", folder, 1);
        assert_true(g_file_set_contents_full(path, show->str, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                             0600, NULL));
        g_autoptr(GError) error = NULL;
        assert_false(release_check(folder, manifest, NULL, &error));
        assert_contains(error->message, "outside the folder");
    }
    files_remove(folder);
}

/* A letter is a release, a digit after it is its time, and "-" is a rollback. It is 5 o'clock,
 * and p plays. */
static void assert_plan(const char *history, int64_t before, const char *expected) {
    g_autoptr(GArray) orders = orders_create();
    /* From the newest, and twice, as several topics may bring them. */
    for (int i = (int)(2 * strlen(history)) - 1; i >= 0; i--) {
        const char *at = history + (i / 2);
        struct release_order order = {.sequence = (5 * G_USEC_PER_SEC) + (i / 2),
                                      .release = {*at == '-' ? '\0' : *at},
                                      .at = MAX(0, g_ascii_digit_value(at[1]))};
        if (!g_ascii_isdigit(*at))
            orders_add(orders, &order);
    }
    struct plan plan = orders_plan(orders, before, "p", 5);
    g_autoptr(GString) found = g_string_new(plan.due ? plan.due->release : "");
    for (unsigned i = 0; i < plan.steps_back; i++)
        g_string_append_c(found, '-');
    for (unsigned i = plan.waiting_count; i-- > 0;)
        g_string_append_printf(found, ">%s", plan.waiting[i]->release);
    assert_string_equal(found->str, expected);
}

static void the_newest_order_wins_and_a_rollback_takes_one_back(void **state) {
    static const char *const cases[][2] = {
        {"", ""},       {"abc", "c"},     {"-", "-"},     {"--", "--"},   {"a-", ""},
        {"ab-", "a"},   {"ab--", ""},     {"a--", "-"},   {"-a", "a"},    {"ab-c-", "a"},
        {"a5", "a"},    {"a6", ">a"},     {"a6-", ""},    {"ab6", "a>b"}, {"a6b", "b"},
        {"a7b6", ">b"}, {"a6b7", ">a>b"}, {"a6b6", ">b"}, {"-a6", "->a"}, {"a6b7-", ">a"},
        {"aa-", ""},    {"abb-", "a"},    {"aba-", "b"},  {"p-", "-"},    {"pp-", "-"},
        {"ap-", "a"},   {"p6-", ""},      {"aa6-", "a"},  {"a6a7-", ""},  {"a6b-", ""},
        {"-a-", "-"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_plan(cases[i][0], INT64_MAX, cases[i][1]);
    /* The box has refused c, which cancelled b. */
    assert_plan("ab6c", (5 * G_USEC_PER_SEC) + 3, "a");
}

static void malformed_orders_are_refused_whole(void **state) {
    static const char *const items[] = {
        "7",
        "{'sequence':2,'target':'a','action':'deploy'}",
        "{'sequence':2,'target':'a','action':'deploy','release':'../a'}",
        "{'sequence':2,'target':'a','action':'deploy','release':'" HASH "0'}",
        "{'sequence':2,'target':'a','action':'deploy','release':'" HASH "','at':9999999999999}",
        "{'sequence':2,'target':'a','action':'erase'}",
        "{'sequence':0,'target':'a','action':'rollback'}",
        "{'sequence':9223372036854775807,'target':'a','action':'rollback'}",
        "{'sequence':2,'target':'a','action':'deploy','release':'" HASH "','at':9}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
        g_autofree char *text = g_strdup_printf(
            "{'format':1,'orders':[{'sequence':1,'target':'a','action':'rollback'},%s]}", items[i]);
        json_auto_t *message = json_loads(g_strdelimit(text, "'", '"'), 0, NULL);
        assert_non_null(message);
        g_autoptr(GArray) orders = orders_create();
        bool is_good = i == G_N_ELEMENTS(items) - 1;
        assert_int_equal(orders_read(orders, message, NULL), is_good);
        assert_int_equal(orders->len, is_good ? 2 : 0);
    }
}

static void times_are_in_the_given_zone(void **state) {
    static const char *const cases[][2] = {
        {"6:00", "2027-01-02T04:00:00Z"},
        {"23.30", "2027-01-01T21:30:00Z"},
        {"12:00", "2027-01-01T10:00:00Z"},
        {"11:58", "2027-01-02T09:58:00Z"},
        {"11:00Z", "2027-01-01T11:00:00Z"},
        {"2027-01-02", "2027-01-01T22:00:00Z"},
        {"2027-01-02 06:00:07 ", "2027-01-02T04:00:07Z"},
        {"2040-01-02T06:00-05:00", "2040-01-02T11:00:00Z"},
        {"2026-01-02T06:00", "has passed"},
        {"2027-02-30", "takes a time"},
        {"25:00", "takes a time"},
        {"6", "takes a time"},
        {"", "takes a time"},
    };
    g_autoptr(GTimeZone) zone = g_time_zone_new_offset(2 * 3600);
    g_autoptr(GDateTime) now = g_date_time_new(zone, 2027, 1, 1, 12, 0, 30);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        int64_t at = 0;
        swap_time_parse(cases[i][0], g_date_time_to_unix(now), zone, &at, &error);
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(at);
        g_autofree char *text = error ? g_strdup(error->message) : g_date_time_format_iso8601(time);
        assert_contains(text, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_manifest_of_format_1_is_read_and_written),
        cmocka_unit_test(a_manifest_has_only_plain_files_inside_it),
        cmocka_unit_test(a_show_names_nothing_outside_its_folder),
        cmocka_unit_test(the_newest_order_wins_and_a_rollback_takes_one_back),
        cmocka_unit_test(malformed_orders_are_refused_whole),
        cmocka_unit_test(times_are_in_the_given_zone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
