#include "parse/cell.h"

#include "base/text.h"

#include <stdbool.h>
#include <string.h>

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
