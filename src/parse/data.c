#include "parse/data.h"

#include "base/problem.h"
#include "parse/calendar.h"
#include "parse/csv.h"
#include "parse/feed.h"
#include "parse/ical.h"
#include "parse/json.h"

#include <stdio.h>
#include <string.h>

#define SPACES " \t\r\n"
#define UTF8_BOM "\xef\xbb\xbf"
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool starts_with(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++) {
        if (g_ascii_strncasecmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    }
    return false;
}

/* In lower case, with its dot. A URL's query is no part of it. */
static char *extension_of(const char *name) {
    g_autofree char *path = g_strdup(name ? name : "");
    if (strstr(path, "://"))
        path[strcspn(path, "?#")] = '\0';
    const char *dot = strrchr(path, '.');
    return g_ascii_strdown(dot ? dot : "", -1);
}

static bool is_workbook(const char *bytes, const char *extension, enum data_format format) {
    return g_str_has_prefix(bytes, "PK\3\4") || g_str_has_prefix(bytes, "\xd0\xcf\x11\xe0") ||
           (format == DATA_AUTO &&
            g_strv_contains(WORDS(".xlsx", ".xlsm", ".xls", ".ods", ".numbers"), extension));
}

static bool is_web_page(const char *start) {
    while (starts_with(start, WORDS("<?", "<!--"))) {
        const char *close = start[1] == '?' ? "?>" : "-->", *end = strstr(start, close);
        if (!end)
            return false;
        start = end + strlen(close);
        start += strspn(start, SPACES);
    }
    return starts_with(start, WORDS("<!doctype html", "<html", "<head>", "<head ", "<body",
                                    "<meta ", "<script", "<title>", "<h1>", "<div"));
}

static enum data_format find_format(const char *start, const char *extension) {
    if (starts_with(start, WORDS("BEGIN:VCALENDAR")))
        return DATA_CALENDAR;
    if (starts_with(start, WORDS("<?xml", "<!", "<rss", "<feed", "<rdf:")))
        return DATA_FEED;
    /* A table's title may be in brackets. */
    if (*start == '{' || *start == '[') {
        char next = start[1 + strspn(start + 1, SPACES)];
        if ((next && strchr("\"{[]}", next)) || !g_strv_contains(WORDS(".csv", ".tsv"), extension))
            return DATA_JSON;
    }
    if (g_str_equal(extension, ".json"))
        return DATA_JSON;
    if (g_strv_contains(WORDS(".ics", ".ical"), extension))
        return DATA_CALENDAR;
    return g_strv_contains(WORDS(".rss", ".atom", ".rdf", ".xml"), extension) ? DATA_FEED
                                                                              : DATA_CSV;
}

static int line_at(const char *text, size_t offset) {
    int line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    return line;
}

static bool convert(GString *text, const char *encoding, GError **error) {
    g_autoptr(GError) fault = NULL;
    gsize taken = 0, size = 0;
    g_autofree char *converted =
        g_convert(text->str, (gssize)text->len, "UTF-8", encoding, &taken, &size, &fault);
    if (fault && fault->code != G_CONVERT_ERROR_ILLEGAL_SEQUENCE)
        return refuse(error, "the encoding %s is not known; an example is `encoding: windows-1252`",
                      encoding);
    if (!converted || taken < text->len)
        return refuse(error, "line %d: it is not %s text; give its source the right `encoding:`",
                      line_at(text->str, taken), encoding);
    g_string_append_len(g_string_truncate(text, 0), converted, (gssize)size);
    return true;
}

/* Leaves text with no NUL and no byte order mark. It may yet be other than UTF-8. */
static bool decode(GString *text, const char *encoding, GError **error) {
    /* The mark proves that the file has since been saved as UTF-8. */
    if (encoding && !g_str_has_prefix(text->str, UTF8_BOM) && !convert(text, encoding, error))
        return false;
    if (starts_with(text->str, WORDS("\xff\xfe", "\xfe\xff")))
        return refuse(error, "line 1: it is not UTF-8 text; save it as UTF-8, or give its source "
                             "`encoding: utf-16`");
    if (g_str_has_prefix(text->str, UTF8_BOM))
        g_string_erase(text, 0, strlen(UTF8_BOM));
    if (strlen(text->str) < text->len)
        return refuse(error,
                      "line %d: it has NUL bytes, so it is half-written, or not text, or needs "
                      "an `encoding:` such as utf-16le",
                      line_at(text->str, strlen(text->str)));
    if (text->str[strspn(text->str, SPACES)] == '\0')
        return refuse(error, "it is empty");
    return true;
}

/* What XML says of itself, if that is other than UTF-8. */
static char *declared_encoding(const GString *text) {
    if (text->len > 4 &&
        (memcmp(text->str, "\xff\xfe<\0", 4) == 0 || memcmp(text->str, "\xfe\xff\0<", 4) == 0))
        return g_strdup("UTF-16");
    const char *start = text->str + strspn(text->str, SPACES);
    if (!g_str_has_prefix(start, "<?xml"))
        return NULL;
    g_autofree char *declaration = g_strndup(start, strcspn(start, ">"));
    const char *at = strstr(declaration, "encoding");
    char name[41] = "";
    if (!at || sscanf(at, "encoding = %*1[\"']%40[A-Za-z0-9._-]", name) != 1)
        return NULL;
    /* What can be read this far is not UTF-16, whatever it says. */
    return starts_with(name, WORDS("utf")) ? NULL : g_strdup(name);
}

/* `format` is set to the one that the text is to be read in. */
static bool prepare(GString *text, const struct data_options *options, enum data_format *format,
                    GError **error) {
    g_autofree char *extension = extension_of(options->name);
    if (is_workbook(text->str, extension, options->format))
        return refuse(error, "it is a spreadsheet's own file, which cannot be read; save it as "
                             "\"CSV UTF-8\" and name that file instead");
    g_autofree char *declared = declared_encoding(text);
    if (!decode(text, options->encoding ? options->encoding : declared, error))
        return false;
    const char *start = text->str + strspn(text->str, SPACES), *end = NULL;
    if (is_web_page(start))
        return refuse(error, "it is a web page (HTML), not data: perhaps a sign-in page, or the "
                             "page of a share link in place of the file itself");
    *format = options->format == DATA_AUTO ? find_format(start, extension) : options->format;
    if (*format == DATA_CALENDAR)
        ical_join_characters(text->str);
    if (!g_utf8_validate(text->str, -1, &end))
        return refuse(error,
                      "line %d: it is not UTF-8 text; save it as UTF-8, or give its source the "
                      "right `encoding:`, such as `encoding: windows-1252`",
                      line_at(text->str, (size_t)(end - text->str)));
    return true;
}

struct dataset *data_parse(GBytes *bytes, const struct data_options *options, GError **error) {
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size > DATA_MAX_BYTES) {
        (void)refuse(error, "a source may be at most %d MiB", DATA_MAX_MEGABYTES);
        return NULL;
    }
    g_autoptr(GString) text = g_string_new_len(data, (gssize)size);
    enum data_format format = DATA_AUTO;
    if (!prepare(text, options, &format, error))
        return NULL;
    switch (format) {
    case DATA_JSON:
        return json_to_dataset(text->str, error);
    case DATA_FEED:
        return feed_to_dataset(text->str, error);
    case DATA_CALENDAR:
        return calendar_to_dataset(text->str, options->now, options->days, error);
    default:
        return csv_to_dataset(text->str, error);
    }
}
