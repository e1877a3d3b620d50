#include "parse/photo.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

#include <cmocka.h>

enum {
    DESCRIPTION = 0x010e,
    ARTIST = 0x013b,
    TAKEN = 0x9003,
    XP_TITLE = 0x9c9b,
    XP_COMMENT,
    XP_AUTHOR
};

struct tag {
    unsigned number;
    const char *text;
};
#define TAGS(...) ((const struct tag[]){__VA_ARGS__, {0}})

static void put(GString *bytes, size_t number, int size, bool is_big_endian) {
    for (int i = 0; i < size; i++)
        g_string_append_c(bytes, (char)(number >> (8 * (is_big_endian ? size - 1 - i : i))));
}

/* The last tag is in the camera's directory. Both directories follow `gap` bytes, as of pixels. */
static GBytes *make_exif(const struct tag *tags, bool is_big_endian, size_t gap) {
    size_t count = 0;
    while (tags[count].number)
        count++;
    g_autoptr(GString) values = g_string_new(NULL);
    GString *bytes = g_string_new(is_big_endian ? "MM" : "II");
    put(bytes, 42, 2, is_big_endian);
    put(bytes, 8 + gap, 4, is_big_endian);
    for (size_t i = 0; i < gap; i++)
        g_string_append_c(bytes, 'x');
    size_t inner = 8 + gap + 2 + (12 * count), start = inner + 2 + 12;
    put(bytes, count, 2, is_big_endian);
    for (size_t i = 0; i < count; i++) {
        if (i == count - 1) {
            const size_t link[][2] = {{0x8769, 2}, {4, 2}, {1, 4}, {inner, 4}, {1, 2}};
            for (size_t k = 0; k < G_N_ELEMENTS(link); k++)
                put(bytes, link[k][0], (int)link[k][1], is_big_endian);
        }
        gsize size = strlen(tags[i].text);
        bool is_wide = tags[i].number >= XP_TITLE;
        g_autofree char *text =
            is_wide ? g_convert(tags[i].text, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL)
                    : g_strdup(tags[i].text);
        put(bytes, tags[i].number, 2, is_big_endian);
        put(bytes, is_wide ? 1 : 2, 2, is_big_endian);
        put(bytes, size, 4, is_big_endian);
        put(bytes, start + values->len, 4, is_big_endian);
        if (size <= 4)
            g_string_overwrite_len(bytes, bytes->len - 4, text, (gssize)size);
        g_string_append_len(values, text, (gssize)size);
    }
    return g_string_free_to_bytes(g_string_append_len(bytes, values->str, (gssize)values->len));
}

static GBytes *make_iptc(const struct tag *tags, bool is_wrapped) {
    g_autoptr(GString) records = g_string_new(NULL);
    for (; tags->number; tags++) {
        put(records, 0x1c0200 | tags->number, 3, true);
        put(records, strlen(tags->text), 2, true);
        g_string_append(records, tags->text);
    }
    static const char header[] = "Photoshop 3.0\0"
                                 "8BIM\4\4\0";
    GString *bytes = g_string_new_len(header, is_wrapped ? sizeof header : 0);
    if (is_wrapped)
        put(bytes, records->len, 4, true);
    return g_string_free_to_bytes(g_string_append_len(bytes, records->str, (gssize)records->len));
}

static GBytes *make_xmp(const char *attributes, const char *elements) {
    char *text = g_strdup_printf(
        "<?xpacket begin='\ufeff'?><x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF "
        "xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><rdf:Description "
        "xmlns:dc='http://purl.org/dc/elements/1.1/' xmlns:ps='http://ns.adobe.com/photoshop/1.0/' "
        "xmlns:exif='http://ns.adobe.com/exif/1.0/' "
        "%s>%s</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end='w'?>",
        attributes, elements);
    return g_bytes_new_take(text, strlen(text));
}

/* Frees the blocks. `expected` has the fields in order, with "-" for none. */
static void check(GBytes *exif, GBytes *iptc, GBytes *xmp, const char *expected) {
    struct photo photo = {0};
    photo_parse(exif, iptc, xmp, &photo);
    g_autoptr(GString) fields = g_string_new(NULL);
    for (int i = 0; i < PHOTO_FIELD_COUNT; i++)
        g_string_append_printf(fields, "%s%s", i ? "|" : "",
                               photo.fields[i] ? photo.fields[i] : "-");
    assert_string_equal(fields->str, expected);
    photo_finish(&photo);
    g_bytes_unref(exif);
    g_bytes_unref(iptc);
    g_bytes_unref(xmp);
}

static void test_exif(void **state) {
    const struct tag *tags = TAGS({DESCRIPTION, "Caf\xe9 "}, {ARTIST, "Jo"}, {XP_TITLE, "東京"},
                                  {TAKEN, "2026:12:26 07:00:01"});
    check(make_exif(tags, false, 0), NULL, NULL, "東京|Café|Jo|-|2026-12-26T07:00:01");
    check(make_exif(tags, true, 100000), NULL, NULL, "東京|Café|Jo|-|2026-12-26T07:00:01");
}

static void test_junk_is_nothing(void **state) {
    check(make_exif(TAGS({DESCRIPTION, "OLYMPUS DIGITAL CAMERA   "}, {ARTIST, "      "},
                         {TAKEN, "0000:00:00 00:00:00"}),
                    false, 0),
          NULL, NULL, "-|-|-|-|-");
    check(make_exif(TAGS({XP_COMMENT, "Dawn"}, {XP_AUTHOR, "Al"}, {TAKEN, "    :  :     :  :  "}),
                    false, 0),
          NULL, make_xmp("", "<dc:description>SONY DSC</dc:description>"), "-|Dawn|Al|-|-");
}

static void test_iptc(void **state) {
    const struct tag *tags =
        TAGS({5, "Pier"}, {120, "At\r\ndawn"}, {80, "Jo"}, {80, "Al"}, {92, "Docks"}, {90, "Malmö"},
             {101, "Sweden"}, {55, "20261226"}, {60, "070000-0500"});
    for (int is_wrapped = 0; is_wrapped < 2; is_wrapped++)
        check(NULL, make_iptc(tags, is_wrapped), NULL,
              "Pier|At\ndawn|Jo, Al|Docks, Malmö, Sweden|2026-12-26T07:00:00");
}

static void test_xmp(void **state) {
    check(
        NULL, NULL,
        make_xmp(
            "ps:City='Singapore' ps:Country='Singapore' "
            "exif:DateTimeOriginal='2026-12-26T07:00-05:00'",
            "<ps:Other><rdf:Description dc:description='no'/></ps:Other><dc:title><rdf:Alt><rdf:li "
            "xml:lang='de'>nein</rdf:li><rdf:li xml:lang='x-default'>A &amp; "
            "&lt;b&gt;</rdf:li><rdf:li xml:lang='fr'>non</rdf:li></rdf:Alt> "
            "</dc:title><dc:creator><rdf:Seq><rdf:li>Jo</rdf:li><rdf:li>Al</rdf:li></rdf:Seq></"
            "dc:creator>"),
        "A & <b>|-|Jo, Al|Singapore|2026-12-26T07:00:00");
}

static void test_precedence(void **state) {
    check(make_exif(TAGS({XP_TITLE, "exif"}, {DESCRIPTION, "exif"}, {ARTIST, "exif"},
                         {TAKEN, "2026:12:26 07:00:00"}),
                    false, 0),
          make_iptc(TAGS({5, "iptc"}, {120, "iptc"}, {55, "20200101"}), true),
          make_xmp("dc:title='xmp'", ""), "xmp|iptc|exif|-|2026-12-26T07:00:00");
}

static void test_long_fields_are_cut(void **state) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 5000; i++)
        g_string_append(text, "東");
    g_autofree char *expected = g_strdup_printf("-|%.1998s|-|-|-", text->str);
    check(make_exif(TAGS({DESCRIPTION, text->str}), false, 0), NULL, NULL, expected);
}

static void test_a_broken_block_spoils_no_other(void **state) {
    g_autoptr(GBytes) iptc = make_iptc(TAGS({5, "Pier"}), true);
    g_autoptr(GBytes) exif = make_exif(TAGS({DESCRIPTION, "Harbour"}), true, 0);
    g_autoptr(GBytes) xmp = make_xmp("", "<dc:creator>Jo</dc:creator>");
    for (size_t size = 0; size < g_bytes_get_size(iptc); size++) {
        check(g_bytes_ref(exif), g_bytes_new(g_bytes_get_data(iptc, NULL), size),
              g_bytes_new(g_bytes_get_data(xmp, NULL), size), "-|Harbour|-|-|-");
        check(g_bytes_new(g_bytes_get_data(exif, NULL), size), NULL, g_bytes_ref(xmp),
              "-|-|Jo|-|-");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_exif),
        cmocka_unit_test(test_junk_is_nothing),
        cmocka_unit_test(test_iptc),
        cmocka_unit_test(test_xmp),
        cmocka_unit_test(test_precedence),
        cmocka_unit_test(test_long_fields_are_cut),
        cmocka_unit_test(test_a_broken_block_spoils_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
