#include "base/text.h"

#include <glib.h>
#include <string.h>

/* Nobody misspells a longer word, and the comparison is quadratic. */
#define MAX_WORD 64

char *text_printable(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\n')
            g_string_append(printable, "\\n");
        else if (g_unichar_iscntrl(character))
            g_string_append_printf(printable, "\\x%02x", character);
        else
            g_string_append_unichar(printable, character);
    }
    return g_string_free(printable, FALSE);
}

/* Insertions, deletions, changes and swaps of neighbours, whatever the letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    unsigned char cost[MAX_WORD + 1][MAX_WORD + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i > 0 && j > 0) {
                best =
                    cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
                best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

const char *text_nearest(const char *typed, const char *const *words, size_t count) {
    size_t length = strlen(typed);
    if (length > MAX_WORD)
        return NULL;
    const char *nearest = NULL;
    size_t least = 2 + (length / 4);
    for (size_t i = 0; i < count; i++) {
        size_t word_length = strlen(words[i]);
        if (word_length > MAX_WORD)
            continue;
        size_t distance = edit_distance(typed, length, words[i], word_length);
        if (distance < least && distance < length) {
            least = distance;
            nearest = words[i];
        }
    }
    return nearest;
}

char *text_strip(char *text) {
    while (g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    char *end = text;
    for (char *at = text; *at; at = g_utf8_next_char(at)) {
        if (!g_unichar_isspace(g_utf8_get_char(at)))
            end = g_utf8_next_char(at);
    }
    *end = '\0';
    return text;
}

/* Such as 0, 00, -0, 0.0 and 0,00. */
static bool is_zero(const char *word) {
    if (*word == '+' || *word == '-')
        word++;
    const char *rest = word + strspn(word, "0");
    if (*rest == '.' || *rest == ',')
        rest += 1 + strspn(rest + 1, "0");
    return !*rest && strchr(word, '0');
}

bool text_is_true(const char *text) {
    static const char *const false_words[] = {"", "n", "no", "f", "false", "off", NULL};
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *lower = g_ascii_strdown(valid, -1);
    const char *word = text_strip(lower);
    return !g_strv_contains(false_words, word) && !is_zero(word);
}

char *text_fold_case(const char *text) {
    if (g_str_is_ascii(text))
        return g_ascii_strdown(text, -1);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    return g_utf8_casefold(normal, -1);
}

char *text_of_time(const char *format, const struct tm *time) {
    char text[256];
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* strftime takes no arguments to misread */
    return g_strndup(text, strftime(text, sizeof text, format, time));
#pragma GCC diagnostic pop
}
