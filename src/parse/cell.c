#include "parse/cell.h"

#include "base/text.h"

#include <stdbool.h>
#include <string.h>

/* Of the "[1;32m" after an escape, which a script's output may have; or 0. */
static size_t colour_length(const char *text) {
    size_t length = *text == '[' ? 1 + strspn(text + 1, "0123456789;") : 0;
    return length > 0 && text[length] == 'm' ? length + 1 : 0;
}

char *cell_clean(char *text) {
    char *to = text;
    for (const char *at = text, *next = NULL; *at; at = next) {
        gunichar character = g_utf8_get_char(at);
        next = g_utf8_next_char(at);
        if (character == '\r' && *next == '\n')
            continue;
        if ((character >= '\n' && character <= '\r') || character == 0x85 || character == 0x2028 ||
            character == 0x2029)
            *to++ = '\n';
        else if (character == '\t')
            *to++ = ' ';
        else if (character == '\033')
            next += colour_length(next);
        else if (!g_unichar_iscntrl(character) && character != 0xfeff)
            to += g_unichar_to_utf8(character, to);
    }
    *to = '\0';
    return text;
}

char *cell_trimmed(const char *text) {
    char *copy = cell_clean(g_strdup(text));
    const char *start = text_strip(copy);
    return memmove(copy, start, strlen(start) + 1);
}

char *cell_one_line(char *text) {
    char *to = text;
    bool has_gap = false;
    for (const char *at = cell_clean(text), *next = NULL; *at; at = next) {
        gunichar character = g_utf8_get_char(at);
        next = g_utf8_next_char(at);
        if (g_unichar_isspace(character)) {
            has_gap = to > text;
            continue;
        }
        if (has_gap)
            *to++ = ' ';
        has_gap = false;
        to += g_unichar_to_utf8(character, to);
    }
    *to = '\0';
    return text;
}

char *cell_cut(char *text, size_t max_bytes) {
    if (strnlen(text, max_bytes + 1) > max_bytes)
        *g_utf8_find_prev_char(text, text + max_bytes + 1) = '\0';
    return text;
}
