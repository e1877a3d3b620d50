#include "base/placeholder.h"

#include "base/date.h"
#include "base/problem.h"
#include "base/text.h"

#include <string.h>
#include <time.h>

/* The strftime format of a placeholder that tells the time, else NULL. */
static const char *time_format(const char *name) {
    if (g_str_equal(name, "time"))
        return "%H:%M";
    if (g_str_equal(name, "date"))
        return date_format(DATE_FULL);
    return g_str_has_prefix(name, "time:") ? name + strlen("time:") : NULL;
}

static bool is_built_in(const char *name) {
    return time_format(name) || g_str_equal(name, "hostname") || g_str_equal(name, "slide") ||
           g_str_equal(name, "$");
}

bool variable_check_name(const char *name, GError **error) {
    if (!*name || strlen(name) > VARIABLE_MAX_NAME || !g_utf8_validate(name, -1, NULL))
        return refuse(error, "a variable's name takes 1 to %d bytes of UTF-8", VARIABLE_MAX_NAME);
    if (is_built_in(name))
        return refuse(error, "${%s} is built in and cannot be set", name);
    const char *dot = strchr(name, '.');
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_of_row = dot && at > dot && g_unichar_isprint(character) && !strchr("{}=", *at);
        if (!g_unichar_isalnum(character) && !g_unichar_ismark(character) && !strchr("_-.", *at) &&
            !is_of_row)
            return refuse(
                error, "the variable name \"%s\" may have only letters, digits, _, - and .", name);
    }
    return true;
}

/* Moves `at` past the next placeholder and returns its name, or NULL if there is none. */
static char *next_placeholder(const char **at, const char **start) {
    *start = strstr(*at, "${");
    const char *end = *start ? strchr(*start, '}') : NULL;
    if (!end)
        return NULL;
    *at = end + 1;
    return g_strndup(*start + 2, (size_t)(end - *start - 2));
}

static void append_time(GString *result, const char *format, usec wall_time) {
    time_t seconds = (time_t)(wall_time / USEC_PER_SEC);
    struct tm local;
    tzset();
    if (!localtime_r(&seconds, &local))
        return;
    g_autofree char *text = text_of_time(format, &local);
    g_string_append(result, text);
}

char *placeholder_lookup(const char *name, const struct placeholder_values *values) {
    const char *value = values->scope ? scope_lookup(values->scope, name) : NULL;
    return value ? g_strdup(value) : photo_lookup(values->photo, name);
}

static void append_value(GString *result, const char *name,
                         const struct placeholder_values *values) {
    const char *format = time_format(name);
    g_autofree char *found = format ? NULL : placeholder_lookup(name, values);
    const char *value = g_str_equal(name, "$")       ? "$"
                        : g_str_equal(name, "slide") ? values->slide
                                                     : found;
    if (format)
        append_time(result, format, values->wall_time);
    else if (value)
        g_string_append(result, value);
}

/* Whether it comes from a file that may well have nothing to say. */
static bool is_optional(const char *name, const struct placeholder_values *values) {
    if (values->scope && g_hash_table_contains(scope_variables(values->scope), name))
        return false;
    return photo_has_name(name) || (values->scope && scope_has_source(values->scope, name));
}

static bool is_separator(const char *text, size_t length) {
    g_autofree char *literal = g_utf8_make_valid(text, (gssize)length);
    for (const char *at = literal; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_isspace(character) && !g_utf8_strchr(",;:|/-–—·•(", -1, character))
            return false;
    }
    return true;
}

/* The line of the result that is being written. */
struct line {
    size_t start;
    bool has_value, has_gap;
    bool lost_bracket; /* so that its other half goes too */
};

static void end_line(GString *result, struct line *line, bool is_last) {
    if (line->has_gap && !line->has_value)
        g_string_truncate(result, line->start - (is_last && line->start > 0));
    else if (!is_last)
        g_string_append_c(result, '\n');
    *line = (struct line){.start = result->len};
}

/* Returns where the part of it that is on the current line begins. */
static size_t append_literal(GString *result, struct line *line, const char *text,
                             const char *end) {
    text += line->lost_bracket && text < end && *text == ')';
    line->lost_bracket = false;
    for (const char *newline = NULL; (newline = memchr(text, '\n', (size_t)(end - text)));
         text = newline + 1) {
        g_string_append_len(result, text, newline - text);
        end_line(result, line, false);
    }
    size_t start = result->len;
    g_string_append_len(result, text, end - text);
    return start;
}

/* The text before it on its line starts at `literal`. */
static void append_placeholder(GString *result, struct line *line, size_t literal, const char *name,
                               const struct placeholder_values *values) {
    size_t start = result->len, length = start - literal;
    append_value(result, name, values);
    bool is_empty = result->len == start, is_gap = is_empty && is_optional(name, values);
    bool is_between = line->has_value || line->has_gap;
    /* In a caption, the words before a fact are about it, as in "by ${photo.author}". */
    bool goes_with_gap = is_gap && is_between &&
                         (photo_has_name(name) || is_separator(result->str + literal, length));
    bool leads_line = !is_empty && line->has_gap && !line->has_value &&
                      is_separator(result->str + literal, length);
    if (goes_with_gap || leads_line) {
        line->lost_bracket = length > 0 && result->str[start - 1] == '(';
        g_string_erase(result, (gssize)literal, (gssize)length);
    }
    line->has_value |= !is_empty;
    line->has_gap |= is_gap;
}

char *placeholder_expand(const char *text, const struct placeholder_values *values) {
    g_autoptr(GString) result = g_string_new(NULL);
    struct line line = {0};
    while (result->len < PLACEHOLDER_MAX_RESULT) {
        const char *literal = text;
        const char *start = NULL;
        g_autofree char *name = next_placeholder(&text, &start);
        size_t last = append_literal(result, &line, literal, name ? start : strchr(literal, '\0'));
        if (!name)
            break;
        append_placeholder(result, &line, last, name, values);
    }
    end_line(result, &line, true);
    return g_utf8_make_valid(result->str, (gssize)MIN(result->len, PLACEHOLDER_MAX_RESULT));
}

char **placeholder_variables(const char *text) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    const char *start = NULL;
    for (char *name = NULL; (name = next_placeholder(&text, &start)); g_free(name)) {
        if (!is_built_in(name))
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

bool placeholder_uses_locale(const char *text) {
    return strstr(text, "${date}") || strstr(text, "${time:") ||
           strstr(text, "${" PHOTO_PREFIX "date");
}

static bool shows_seconds(const char *format) {
    for (const char *at = strchr(format, '%'); at; at = strchr(at + 1, '%')) {
        at += 1 + strspn(at + 1, "_-^#0123456789EO");
        if (!*at)
            break;
        if (strchr("STXcrs+", *at))
            return true;
    }
    return false;
}

usec placeholder_next_change(const char *text, usec wall_time) {
    usec next = USEC_NEVER;
    const char *start = NULL;
    for (char *name = NULL; (name = next_placeholder(&text, &start)); g_free(name)) {
        const char *format = time_format(name);
        if (format) {
            usec step = shows_seconds(format) ? USEC_PER_SEC : 60 * USEC_PER_SEC;
            next = MIN(next, ((wall_time / step) + 1) * step);
        }
    }
    return next;
}
