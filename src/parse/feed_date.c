#include "parse/feed_date.h"

#include "parse/civil.h"

#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

#define MAX_BYTES 80

static const char *const formats[] = {
    "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M",    "%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%d",
    "%d %b %y %H:%M:%S", "%d %b %Y %H:%M:%S", "%d %b %Y %H:%M",    "%d %b %y %H:%M", "%d %b %Y",
};

static const struct {
    const char *name;
    int hours;
} zones[] = {
    {"Z", 0},    {"UT", 0},   {"UTC", 0},   {"GMT", 0},   {"EST", -5},  {"EDT", -4},
    {"CST", -6}, {"CDT", -5}, {"MST", -7},  {"MDT", -6},  {"PST", -8},  {"PDT", -7},
    {"BST", 1},  {"CET", 1},  {"CEST", 2},  {"EET", 2},   {"EEST", 3},  {"MSK", 3},
    {"JST", 9},  {"KST", 9},  {"AEST", 10}, {"AEDT", 11}, {"NZST", 12}, {"NZDT", 13},
};

static bool read_offset(const char *text, civil *offset) {
    const char *sign = strpbrk(text, "+-");
    struct tm parts = {0};
    if (sign && strptime(sign, "%z", &parts)) {
        *offset = parts.tm_gmtoff;
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++) {
        if (g_ascii_strcasecmp(text, zones[i].name) == 0) {
            *offset = zones[i].hours * CIVIL_HOUR;
            return true;
        }
    }
    return false;
}

static civil read_local(const char *text, const char *format, locale_t english) {
    struct tm parts = {0};
    const char *rest = strptime_l(text, format, &parts, english);
    if (!rest || parts.tm_year < 0)
        return 0;
    civil time = civil_make(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour,
                            parts.tm_min, parts.tm_sec);
    if (*rest == '.')
        rest += 1 + strspn(rest + 1, "0123456789");
    rest += strspn(rest, " ");
    if (!time || !*rest)
        return time;
    civil offset = 0;
    return !g_ascii_isdigit(*rest) && *rest != ':' && *rest != 'T' && read_offset(rest, &offset)
               ? civil_local(time - offset)
               : 0;
}

char *feed_date_to_local(const char *text) {
    locale_t english = strlen(text) <= MAX_BYTES ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!english)
        return NULL;
    /* Past the weekday. */
    text += strcspn(text, "0123456789");
    civil time = 0;
    for (size_t i = 0; !time && i < G_N_ELEMENTS(formats); i++)
        time = read_local(text, formats[i], english);
    freelocale(english);
    if (!time)
        return NULL;
    g_autofree char *date = civil_format_date(time), *clock = civil_format_time(time);
    return g_strconcat(date, " ", clock, NULL);
}
