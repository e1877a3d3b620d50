#include "media/worker/table/cells.h"

#include <string.h>

#define DIGITS "0123456789"
#define LONGEST_CODE 3

/* Groups of digits with one point or comma between them. Which of those is which does not matter,
 * since none is changed. */
static bool is_bare_number(const char *text) {
    for (;;) {
        size_t digits = strspn(text, DIGITS);
        if (digits == 0 || !text[digits])
            return digits > 0;
        if (!strchr(".,", text[digits]))
            return false;
        text += digits + 1;
    }
}

char *cell_format_price(const char *cell, const char *currency) {
    g_autofree char *typed = g_strstrip(g_strdup(cell));
    if (!currency || !*currency || !is_bare_number(typed))
        return g_steal_pointer(&typed);
    size_t length = strlen(typed);
    const char *zero = length > 2 && !g_ascii_isdigit(typed[length - 2]) ? "0" : "";
    const char *place = strchr(currency, '#');
    if (!place)
        return g_strconcat(currency, typed, zero, NULL);
    return g_strdup_printf("%.*s%s%s%s", (int)(place - currency), currency, typed, zero, place + 1);
}

/* "V GF" and "v gf" are two codes each, but "no egg" is one phrase. */
static bool are_codes(char *const *words) {
    for (; *words; words++) {
        g_autofree char *upper = g_utf8_strup(*words, -1);
        long length = g_utf8_strlen(*words, -1);
        if (length > (g_str_equal(upper, *words) ? LONGEST_CODE : LONGEST_CODE - 1))
            return false;
    }
    return true;
}

static void add_tag(GPtrArray *tags, const char *tag) {
    if (*tag && !g_ptr_array_find_with_equal_func(tags, tag, g_str_equal, NULL))
        g_ptr_array_add(tags, g_strdup(tag));
}

void cell_split_tags(const char *cell, GPtrArray *tags) {
    g_autoptr(GString) text = g_string_new(cell);
    for (const char *const *comma = (const char *const[]){"،", "、", "，", NULL}; *comma; comma++)
        g_string_replace(text, *comma, ",", 0);
    g_auto(GStrv) parts = g_strsplit_set(text->str, ",;/\r\n", -1);
    for (char **part = parts; *part; part++) {
        g_auto(GStrv) words = g_strsplit_set(g_strstrip(*part), " \t", -1);
        if (!are_codes(words))
            add_tag(tags, *part);
        else
            for (char **word = words; *word; word++)
                add_tag(tags, *word);
    }
}

bool cell_is_numeric(const char *cell) {
    bool has_digit = false;
    for (const char *at = cell; *at; at = g_utf8_next_char(at)) {
        if (g_unichar_isalpha(g_utf8_get_char(at)))
            return false;
        has_digit = has_digit || g_unichar_isdigit(g_utf8_get_char(at));
    }
    return has_digit;
}
