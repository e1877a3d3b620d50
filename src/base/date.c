#include "base/date.h"

#include "base/date_formats.h"

#include <glib.h>
#include <locale.h>
#include <string.h>

/* The row for the part of the locale's name before any of `ends`, or -1. */
static int find_row(const char *locale, const char *ends) {
    char word[32];
    g_snprintf(word, sizeof word, " %.*s ", (int)strcspn(locale, ends), locale);
    for (size_t i = 0; i < G_N_ELEMENTS(date_formats); i++) {
        if (strstr(date_formats[i].locales, word))
            return (int)i;
    }
    return -1;
}

const char *date_format(enum date_style style) {
    const char *locale = setlocale(LC_TIME, NULL);
    int row = find_row(locale, ".@");
    if (row < 0)
        row = find_row(locale, "_.@");
    return date_formats[MAX(row, 0)].formats[style];
}
