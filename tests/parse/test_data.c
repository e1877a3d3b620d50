/* The choice of a format and an encoding, and JSON. */
#include "parse/fixtures.h"

#include <string.h>

static const struct data_options unnamed = {.name = "https://example.org/get?as=x.xls"};

static struct data_options named(const char *name) {
    return (struct data_options){.name = name};
}

static void test_format(void **state) {
    check_parsed("a,b\n1,x\n", unnamed, "[{a=1|b=x}]");
    check_parsed("\n [1]", unnamed, "[1]");
    check_parsed("{\"error\": 1}", named("a.csv"), "{error=1}");
    check_parsed("[Draft]\nName,Price\n", named("A.CSV"), "[]");
    check_parsed("21.0", named("https://example.org/a.json?b=c.d"), "21.0");
    check_parsed("[1]\nx\n", (struct data_options){.format = DATA_CSV}, "[{[1]=x}]");
    check_refused("Not found", named("a.ics"), "not a calendar");
}

static void test_what_is_not_data(void **state) {
    check_refused("PK\3\4", named("a.csv"), "CSV UTF-8");
    check_refused("\xd0\xcf\x11\xe0", unnamed, "CSV UTF-8");
    check_refused("a,b\n", named("a.numbers"), "CSV UTF-8");
    check_refused("\n<!DOCTYPE HTML><p>Sign in", named("a.csv"), "web page");
    check_refused("<?xml version='1.0'?>\n<!-- x --><html/>", named("a.rss"), "web page");
    check_refused("", unnamed, "empty");
    check_refused("\ufeff\r\n", unnamed, "empty");
    g_autofree char *holed = describe_bytes("a,b\n1,2\n\0\0\0", 11, unnamed);
    assert_non_null(strstr(holed, "error: line 3: it has NUL bytes"));
    g_autofree char *huge = g_strnfill(DATA_MAX_BYTES + 1, 'a');
    check_refused(huge, unnamed, "at most 8 MiB");
}

static void test_encoding(void **state) {
    struct data_options western = {.encoding = "windows-1252"};
    check_refused("a\r\nb\r\n\x80 4\r\n", unnamed, "line 3: it is not UTF-8");
    check_refused("[\"\xe9\"]", unnamed, "`encoding: windows-1252`");
    check_parsed("a\n\x80 4\n", western, "[{a=€ 4}]");
    check_parsed("\ufeffa\n€ 4\n", western, "[{a=€ 4}]");
    check_refused("a\n\x81\n", western, "line 2: it is not windows-1252");
    check_refused("a", (struct data_options){.encoding = "klingon"}, "klingon is not known");
    static const char wide[] = "\xff\xfex\0\n\0\xe9\0";
    g_autofree char *refused = describe_bytes(wide, sizeof wide - 1, unnamed);
    assert_non_null(strstr(refused, "`encoding: utf-16`"));
    g_autofree char *read =
        describe_bytes(wide, sizeof wide - 1, (struct data_options){.encoding = "utf-16"});
    assert_string_equal(read, "[{x=é}]");
}

static void test_json(void **state) {
    check_parsed("\ufeff{\"z\": [4.50, -0, 1E+400, 123456789012345678901234567890],\n\"a\": "
                 "{\"t\": true, \"f\": false, \"n\": null}}",
                 unnamed,
                 "{z=[4.50|-0|1E+400|123456789012345678901234567890]|a={t=true|f=false|n=}}");
    check_parsed("[\"1 \\\" 2\\\\\", 3, \"a\\u001b\\r\\nb\"]", unnamed, "[1 \" 2\\|3|a\nb]");
    check_refused("{\n\"a\": 1,\n}", unnamed, "line 3: ");
    check_refused("{\"a\": [1,\n2", unnamed, "line 2: ");
    check_refused("[01]", unnamed, "line 1: ");
    check_refused("[1.]", unnamed, "line 1: ");
    g_autofree char *open = g_strnfill(65, '['), *deep = repeat(open, "]", 65, "");
    check_refused(deep, unnamed, "64 levels");
    g_autofree char *many = repeat("[", "0,", DATASET_MAX_VALUES + 1, "0]");
    check_refused(many, unnamed, "more than 1000000 values");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_format),
        cmocka_unit_test(test_what_is_not_data),
        cmocka_unit_test(test_encoding),
        cmocka_unit_test(test_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
