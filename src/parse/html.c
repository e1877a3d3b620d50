/* libxml2's HTML parser takes quadratic time over some tags, and no tree is needed here. */
#include "parse/html.h"

#include "parse/cell.h"

#include <libxml/HTMLparser.h>
#include <stdbool.h>
#include <string.h>

#define MAX_NAME 32

/* These may stand in the middle of a word. */
static const char *const inline_tags[] = {
    "a", "abbr",  "b",    "bdi",    "cite",   "code", "del", "em",   "font", "i",   "ins", "mark",
    "s", "small", "span", "strike", "strong", "sub",  "sup", "time", "u",    "wbr", NULL};

static bool starts_with(const char *text, const char *prefix) {
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static bool has_tags(const char *text) {
    for (const char *at = strchr(text, '<'); at; at = strchr(at + 1, '<')) {
        const char *end = at + 1 + strcspn(at + 1, "<>");
        if (*end != '>' || !g_ascii_isalpha(at[1 + (at[1] == '/')]) || starts_with(at, "<http"))
            continue;
        if (at[1] == '/' || strchr("/\"'", end[-1]) || starts_with(at, "<br>") ||
            starts_with(at, "<p>") || starts_with(at, "<img "))
            return true;
    }
    return false;
}

/* Past its >, or at the end of a text that was cut off in a tag. NULL if it is no tag after all. */
static const char *skip_attributes(const char *at) {
    bool has_value = false;
    for (; *at && *at != '>'; at++) {
        if (*at == '<' && !has_value)
            return NULL;
        if (*at == '=' && (at[1] == '"' || at[1] == '\'')) {
            has_value = true;
            const char *close = strchr(at + 2, at[1]);
            if (!close)
                return at + strlen(at);
            at = close;
        }
    }
    return *at ? at + 1 : has_value ? at : NULL;
}

static const char *skip_past(const char *at, const char *end) {
    while (*at && !starts_with(at, end))
        at++;
    at += strcspn(at, ">");
    return *at ? at + 1 : at;
}

/* `at` is at a <. Returns what follows the tag, or NULL if it starts none. */
static const char *skip_tag(const char *at, GString *words) {
    if (starts_with(at, "<!--"))
        return skip_past(at, "-->");
    if (starts_with(at, "<![CDATA["))
        return at + strlen("<![CDATA[");
    bool is_closing = at[1] == '/';
    at += 1 + (is_closing || at[1] == '!' || at[1] == '?');
    char name[MAX_NAME] = "";
    size_t length = 0;
    while (length < MAX_NAME - 1 &&
           (g_ascii_isalnum(*at) || *at == '-' || (*at == ':' && g_ascii_isalpha(at[1]))))
        name[length++] = g_ascii_tolower(*at++);
    if (!g_ascii_isalpha(*name) || !(g_ascii_isspace(*at) || *at == '/' || *at == '>'))
        return NULL;
    const char *end = skip_attributes(at);
    if (!end)
        return NULL;
    if (!g_strv_contains(inline_tags, name))
        g_string_append_c(words, ' ');
    if (is_closing || end[-2] == '/')
        return end;
    return g_str_equal(name, "script")  ? skip_past(end, "</script")
           : g_str_equal(name, "style") ? skip_past(end, "</style")
                                        : end;
}

static void append_numbered(GString *words, guint64 number) {
    if (number >= 0x80 && number < 0xa0) {
        /* As browsers have it, &#146; is an apostrophe. */
        char byte = (char)number;
        g_autofree char *character = g_convert(&byte, 1, "UTF-8", "CP1252", NULL, NULL, NULL);
        g_string_append(words, character ? character : "");
    } else if (number > 0 && number <= 0x10ffff && g_unichar_validate((gunichar)number)) {
        g_string_append_unichar(words, (gunichar)number);
    }
}

/* `at` is at an &. Returns what follows the entity, or NULL if it starts none. */
static const char *append_entity(const char *at, GString *words) {
    char name[MAX_NAME] = "";
    size_t length = 0;
    for (at++; length < MAX_NAME - 1 && (g_ascii_isalnum(*at) || *at == '#'); at++)
        name[length++] = *at;
    if (*at != ';' || length < 2)
        return NULL;
    guint64 number = 0;
    if (*name == '#') {
        bool is_hex = g_ascii_tolower(name[1]) == 'x';
        if (!g_ascii_string_to_unsigned(name + 1 + is_hex, is_hex ? 16 : 10, 0, G_MAXUINT64,
                                        &number, NULL))
            return NULL;
    } else {
        const htmlEntityDesc *entity = htmlEntityLookup((const xmlChar *)name);
        if (!entity)
            return NULL;
        number = entity->value;
    }
    append_numbered(words, number);
    return at + 1;
}

static char *render(const char *text, bool reads_tags) {
    GString *words = g_string_new(NULL);
    for (const char *at = text; *at;) {
        const char *next = *at == '&'                 ? append_entity(at, words)
                           : *at == '<' && reads_tags ? skip_tag(at, words)
                                                      : NULL;
        if (next)
            at = next;
        else
            g_string_append_c(words, *at++);
    }
    return g_string_free(words, FALSE);
}

char *html_to_words(const char *text, enum markup markup) {
    bool is_tagged = has_tags(text);
    g_autofree char *once = render(text, is_tagged || markup == MARKUP_HTML);
    /* Many feeds escape their text once too often. */
    char *twice = render(once, !is_tagged && has_tags(once));
    return cell_one_line(twice);
}
