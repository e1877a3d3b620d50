#include "parse/fixtures.h"

#include <string.h>

#define RSS(item)                                                                                  \
    "<rss version='2.0'><channel><title>News</title><item>" item "</item></channel></rss>"
#define ATOM(entry) "<feed xmlns='http://www.w3.org/2005/Atom'><entry>" entry "</entry></feed>"

static const struct data_options feed = {.name = "feed"};

static void check_field(const char *text, const char *name, const char *expected) {
    g_setenv("TZ", "Europe/Berlin", TRUE);
    g_autofree char *result = describe(text, feed),
                    *part = g_strdup_printf("%s=%s|", name, expected);
    if (!strstr(result, part))
        fail_msg("%s\ngave %s\nwithout %s", text, result, part);
}

static void test_three_formats_agree(void **state) {
    g_setenv("TZ", "Europe/Berlin", TRUE);
    const char *expected = "[{title=T|description=D|date=2026-12-26 "
                           "07:00|link=http://example.org/?a&b|author=Jo|category=x, y}]";
    check_parsed(RSS("<category>x</category><category>y</category><m:title "
                     "xmlns:m='urn:m'>no</m:title><title>T</title><description>D</"
                     "description><pubDate>Sat, 26 Dec 2026 06:00:00 "
                     "GMT</pubDate><link>http://example.org/?a&amp;b</link><author>jo@example.org "
                     "(Jo)</author>"),
                 feed, expected);
    check_parsed(
        "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' "
        "xmlns='http://purl.org/rss/1.0/' "
        "xmlns:d='http://purl.org/dc/elements/1.1/'><channel><title>no</title></"
        "channel><item><title>T</title><description>D</description><d:date>2026-12-26T06:00Z</"
        "d:date><link>http://example.org/?a&b</link><d:creator>Jo</d:creator><d:subject>x</"
        "d:subject><d:subject>y</d:subject></item></r:RDF>",
        (struct data_options){.name = "a.rdf"}, expected);
    check_parsed("<feed "
                 "xmlns='http://www.w3.org/2005/Atom'><author><name>Jo</name><email>j@example.org</"
                 "email></author><entry><source><title>no</title></source><title>T</"
                 "title><content>long</content><summary>D</summary><updated>2027-01-01T00:00:00Z</"
                 "updated><published>2026-12-26T01:00:00.5-05:00</published><link rel='edit' "
                 "href='no'/><link href='http://example.org/?a&amp;b'/><category "
                 "term='x'/><category term='1' label='y'/></entry></feed>",
                 feed, expected);
    check_parsed("<rss><channel/></rss>", feed, "[]");
}

static void test_html_becomes_words(void **state) {
    check_field(
        RSS("<description>&lt;p&gt;a&lt;/p&gt;&lt;p&gt;b&lt;b&gt;c&lt;/b&gt;</description>"),
        "description", "a bc");
    check_field(
        RSS("<description><![CDATA[<style>p{}</style>a<br>\n<img alt='>'>b &amp; c<SCRIPT>if (a<b) "
            "x()</SCRIPT><!-- d -->&hellip;<a href=\"cut]]></description>"),
        "description", "a b & c …");
    check_field(RSS("<title>It&amp;#146;s &amp;amp; caf&amp;amp;eacute; "
                    "&amp;lt;b&amp;gt;x&amp;lt;/b&amp;gt;</title>"),
                "title", "It’s & café x");
    check_field(RSS("<content:encoded><![CDATA[<p>long</p>]]></content:encoded>"), "description",
                "long");
    check_field(ATOM("<title type='xhtml'><div xmlns='http://www.w3.org/1999/xhtml'>a "
                     "&lt;b&gt;<p>c</p><script>x</script></div></title>"),
                "title", "a <b> c");
    check_field(ATOM("<title type='html'>a&lt;hr&gt;b</title>"), "title", "a b");
}

static void test_plain_text_survives(void **state) {
    check_field(RSS("<title>a &lt; b &gt; c, AT&amp;T, List&lt;T&gt;</title>"), "title",
                "a < b > c, AT&T, List<T>");
    check_field(ATOM("<title type='text'>x&lt;y and the &lt;video&gt; tag</title>"), "title",
                "x<y and the <video> tag");
    check_field(RSS("<description>1 &lt; 2 &lt;3 R&amp;D;</description>"), "description",
                "1 < 2 <3 R&D;");
}

static void test_sloppy_feeds(void **state) {
    check_field("\n\n<?xml version='1.0'?>" RSS(
                    "<title>a&nbsp;&pound;4 & b < c\v&#27;</title>") "Warning: x",
                "title", "a £4 & b < c");
    check_field("<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>" RSS("<title>\xe9</title>"),
                "title", "é");
    check_field("<!DOCTYPE rss SYSTEM 'rss.dtd'>" RSS("<title>&eacute;</title>"), "title", "é");
    gsize size = 0;
    g_autofree char *wide =
        g_convert("<?xml version='1.0' encoding='UTF-16'?>" RSS("<title>é</title>"), -1, "UTF-16",
                  "UTF-8", NULL, &size, NULL);
    g_autofree char *result = describe_bytes(wide, size, feed);
    assert_non_null(strstr(result, "title=é|"));
}

static void test_dates(void **state) {
    static const char *const dates[][2] = {
        {"Wed, 1 Jul 2026 12:00:00 +0530", "2026-07-01 08:30"},
        {"26 Dec 26 23:30 EST", "2026-12-27 05:30"},
        {"Saturday, 26 December 2026 06:00 GMT", "2026-12-26 07:00"},
        {"2026-12-26 07:00:00", "2026-12-26 07:00"},
        {"2026-12-26", "2026-12-26 00:00"},
        {"30 Feb 2026 06:00 GMT", ""},
        {"yesterday", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(dates); i++) {
        g_autofree char *text = g_strdup_printf(RSS("<pubDate>%s</pubDate>"), dates[i][0]);
        check_field(text, "date", dates[i][1]);
    }
}

static void test_refusals(void **state) {
    const char *whole = RSS("<title><![CDATA[a]]></title>");
    for (size_t size = 4; size < strlen(whole); size++) {
        g_autofree char *part = g_strndup(whole, size);
        check_refused(part, feed, "");
    }
    check_refused("<rss><channel><item>", feed, "half-written");
    check_refused("\n<rss>\n<channel></item></rss>", feed, "line 3: ");
    check_refused("<?xml version='1.0'?><svg/>", feed, "not an RSS or Atom feed");
    check_refused("<!DOCTYPE rss [<!ENTITY a 'b'>]>" RSS("<title>&a;</title>"), feed, "entities");
    g_autofree char *many = repeat("<rss><channel>", "<item/>", 20001, "</channel></rss>");
    check_refused(many, feed, "at most 20000 items");
    g_autofree char *deep = repeat("<rss>", "<a>", 300, ""),
                    *wide = repeat("<rss", " a=''", 600, "/>");
    check_refused(deep, feed, "levels");
    check_refused(wide, feed, "attributes");
    g_autoptr(GString) varied = g_string_new("<rss>");
    for (int i = 0; i < 11000; i++)
        g_string_append_printf(varied, "<a%d/>", i);
    check_refused(varied->str, feed, "different names");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_three_formats_agree),
        cmocka_unit_test(test_html_becomes_words),
        cmocka_unit_test(test_plain_text_survives),
        cmocka_unit_test(test_sloppy_feeds),
        cmocka_unit_test(test_dates),
        cmocka_unit_test(test_refusals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
