#include "base/date.h"

#include "base/date_formats.h"

#include <glib.h>
#include <locale.h>
#include <string.h>

void date_set_locale(void) {
    /* One part that is not installed, as SSH passes on from a Mac, would undo all the others. */
    if (!setlocale(LC_ALL, "")) {
        (void)setlocale(LC_CTYPE, "");
        (void)setlocale(LC_TIME, "");
    }
    /* Metrics, the journal and the config have a point in their numbers in every country. */
    (void)setlocale(LC_NUMERIC, "C");
}

char *date_locale_problem(void) {
    static const char *const variables[] = {"LC_ALL", "LC_TIME", "LANG"};
    if (!g_str_equal(setlocale(LC_TIME, NULL), "C"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *name = g_getenv(variables[i]);
        if (!name || !*name)
            continue;
        if (g_str_equal(name, "C") || g_str_equal(name, "POSIX"))
            return NULL;
        return g_strdup_printf(
            "dates are in British English, since the locale %s in $%s is not installed; "
            "add it with `sudo dpkg-reconfigure locales`, and restart Swelter",
            name, variables[i]);
    }
    return NULL;
}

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
