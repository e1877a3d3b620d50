#include "media/worker/svg/css.h"

#include "media/worker/svg/tree.h"

#include <math.h>
#include <string.h>

/* Past a string or an escape, or else past one byte. */
static const char *step(const char *at) {
    char quote = *at == '"' || *at == '\'' ? *at++ : '\0';
    do
        at += *at == '\\' && at[1] ? 2 : *at && *at != quote ? 1 : 0;
    while (quote && *at && *at != quote);
    return quote && *at ? at + 1 : at;
}

const char *css_find(const char *text, const char *stops) {
    for (size_t depth = 0; *text && (depth > 0 || !strchr(stops, *text)); text = step(text)) {
        if (*text == '(' || *text == '[' || *text == '{')
            depth++;
        else if (depth > 0 && (*text == ')' || *text == ']' || *text == '}'))
            depth--;
    }
    return text;
}

GStrv css_split(const char *text, const char *stops) {
    GPtrArray *parts = g_ptr_array_new();
    while (*text) {
        const char *end = css_find(text, stops);
        g_autofree char *part = g_strndup(text, (size_t)(end - text));
        if (*g_strstrip(part))
            g_ptr_array_add(parts, g_steal_pointer(&part));
        text = *end ? end + 1 : end;
    }
    g_ptr_array_add(parts, NULL);
    return (GStrv)g_ptr_array_free(parts, FALSE);
}

char *css_without_comments(const char *text) {
    GString *clean = g_string_new(NULL);
    while (*text) {
        bool is_comment = text[0] == '/' && text[1] == '*';
        const char *end = is_comment ? strstr(text + 2, "*/") : step(text);
        if (!end)
            break;
        g_string_append_len(clean, is_comment ? " " : text, is_comment ? 1 : end - text);
        text = is_comment ? end + 2 : end;
    }
    return g_string_free(clean, FALSE);
}

char *css_unquote(const char *text) {
    GString *plain = g_string_new(NULL);
    char quote = *text == '"' || *text == '\'' ? *text++ : '\0';
    for (; *text && *text != quote; text++) {
        if (*text == '\\' && text[1])
            text++;
        g_string_append_c(plain, *text);
    }
    return g_string_free(plain, FALSE);
}

char *css_url(const char *text) {
    if (g_ascii_strncasecmp(text, "url(", 4) != 0)
        return *text == '"' || *text == '\'' ? css_unquote(text) : NULL;
    g_autofree char *inside = g_strndup(text + 4, (size_t)(css_find(text + 4, ")") - text - 4));
    return css_unquote(g_strstrip(inside));
}

bool css_calls(const char *value, const char *names) {
    for (const char *end = strchr(value, '('); end; end = strchr(end + 1, '(')) {
        const char *start = end;
        while (start > value && (g_ascii_isalnum(start[-1]) || start[-1] == '-'))
            start--;
        g_autofree char *name = g_ascii_strdown(start, end - start);
        if (svg_word_in(name, names))
            return true;
    }
    return false;
}

static void free_declaration(void *data) {
    struct css_declaration *declaration = data;
    g_free(declaration->name);
    g_free(declaration->value);
    g_free(declaration);
}

GPtrArray *css_declarations(const char *text) {
    GPtrArray *declarations = g_ptr_array_new_with_free_func(free_declaration);
    g_autofree char *clean = css_without_comments(text);
    g_auto(GStrv) parts = css_split(clean, ";");
    for (char **part = parts; *part; part++) {
        char *value = strchr(*part, ':');
        if (!value)
            continue;
        *value++ = '\0';
        size_t length = (size_t)(css_find(value, "!") - value);
        const char *name = g_strchomp(*part);
        struct css_declaration *declaration = g_new(struct css_declaration, 1);
        *declaration = (struct css_declaration){
            .name = g_str_has_prefix(name, "--") ? g_strdup(name) : g_ascii_strdown(name, -1),
            .value = g_strstrip(g_strndup(value, length)),
            .is_important = value[length] == '!'};
        g_ptr_array_add(declarations, declaration);
    }
    return declarations;
}

const char *css_lookup(const GPtrArray *declarations, const char *name) {
    for (guint i = declarations->len; i > 0; i--) {
        const struct css_declaration *declaration = declarations->pdata[i - 1];
        if (g_str_equal(declaration->name, name))
            return declaration->value;
    }
    return NULL;
}

double css_length(const char *text, double em, double whole) {
    const struct {
        const char *name;
        double pixels;
    } units[] = {{"", 1},        {"px", 1},         {"pt", 96 / 72.0}, {"pc", 16},
                 {"in", 96},     {"cm", 96 / 2.54}, {"mm", 96 / 25.4}, {"em", em},
                 {"ex", em / 2}, {"%", whole / 100}};
    char *end = NULL;
    double number = text ? g_ascii_strtod(text, &end) : NAN;
    if (end == text || !isfinite(number))
        return NAN;
    size_t length = strcspn(end, CSS_SPACE);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (strlen(units[i].name) == length && g_ascii_strncasecmp(end, units[i].name, length) == 0)
            return number * units[i].pixels;
    }
    return NAN;
}
