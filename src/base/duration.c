#include "base/duration.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Far beyond any use, and far from overflow. */
#define MAX_SECONDS 4e9

static const struct {
    const char *spellings; /* between spaces */
    double seconds;
} units[] = {
    {" ms msec millisecond milliseconds ", 0.001},
    {" s sec secs second seconds ", 1},
    {" m min mins minute minutes ", 60},
    {" h hr hrs hour hours ", 3600},
    {" d day days ", 86400},
};

static const char *skip_spaces(const char *at) {
    while (*at && g_unichar_isspace(g_utf8_get_char(at)))
        at = g_utf8_next_char(at);
    return at;
}

static bool read_number(const char **at, double *number) {
    size_t length = strspn(*at, "0123456789.,");
    g_autofree char *digits = g_strndup(*at, length);
    const char *comma = strchr(digits, ',');
    /* "1,500" is one and a half to some and fifteen hundred to others. */
    if (comma && strlen(comma) == 4 && digits[0] != '0')
        return false;
    char *end = NULL;
    *number = g_ascii_strtod(g_strdelimit(digits, ",", '.'), &end);
    *at += length;
    return length > 0 && *end == '\0';
}

static bool read_unit(const char **at, double *seconds) {
    int length = 0;
    while (g_ascii_isalpha((*at)[length]))
        length++;
    g_autofree char *word = g_strdup_printf(" %.*s ", length, *at);
    g_autofree char *lower = g_ascii_strdown(word, -1);
    *at += length;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (strstr(units[i].spellings, lower)) {
            *seconds = units[i].seconds;
            return true;
        }
    }
    return false;
}

bool duration_parse(const char *text, usec *span) {
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    const char *at = skip_spaces(text);
    double total = 0;
    bool first = true;
    do {
        double number = 0;
        double unit = 1;
        if (!read_number(&at, &number))
            return false;
        at = skip_spaces(at);
        bool bare = first && *at == '\0';
        if (!bare && !read_unit(&at, &unit))
            return false;
        at = skip_spaces(at);
        total += number * unit;
        first = false;
    } while (*at);
    if (total > MAX_SECONDS)
        return false;
    *span = llround(total * USEC_PER_SEC);
    return true;
}

char *duration_format(usec span) {
    int64_t millis = (span + 500) / USEC_PER_MSEC;
    int64_t hours = millis / 3600000;
    int minutes = (int)(millis / 60000 % 60);
    int rest = (int)(millis % 60000);
    GString *text = g_string_new(NULL);
    if (hours)
        g_string_append_printf(text, "%" G_GINT64_FORMAT "h", hours);
    if (minutes)
        g_string_append_printf(text, "%dm", minutes);
    if (rest || text->len == 0) {
        char seconds[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(seconds, sizeof seconds, "%g", rest / 1000.0);
        g_string_append_printf(text, "%ss", seconds);
    }
    return g_string_free(text, FALSE);
}
