#include "base/placeholder.h"

#include "base/problem.h"
#include "base/text.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

GHashTable *variables_create(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void copy_variable(void *name, void *value, void *variables) {
    g_hash_table_insert(variables, g_strdup(name), g_strdup(value));
}

void variables_overlay(GHashTable *variables, GHashTable *more) {
    g_hash_table_foreach(more, copy_variable, variables);
}

/* The strftime format of a placeholder that tells the time, else NULL. */
static const char *time_format(const char *name) {
    if (g_str_equal(name, "time"))
        return "%H:%M";
    if (g_str_equal(name, "date"))
        return "%A %-d %B %Y";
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
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_isalnum(character) && !g_unichar_ismark(character) && !strchr("_-.", *at))
            return refuse(
                error, "the variable name \"%s\" may have only letters, digits, _, - and .", name);
    }
    return true;
}

bool variable_is_true(GHashTable *variables, const char *name) {
    const char *value = g_hash_table_lookup(variables, name);
    return value && text_is_true(value);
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
    char text[256];
    tzset();
    if (!localtime_r(&seconds, &local))
        return;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* strftime takes no arguments to misread */
    size_t length = strftime(text, sizeof text, format, &local);
#pragma GCC diagnostic pop
    g_string_append_len(result, text, (gssize)length);
}

static void append_value(GString *result, const char *name,
                         const struct placeholder_values *values) {
    char host[256] = "";
    const char *value = NULL;
    const char *format = time_format(name);
    if (format)
        append_time(result, format, values->wall_time);
    else if (g_str_equal(name, "$"))
        value = "$";
    else if (g_str_equal(name, "hostname"))
        value = gethostname(host, sizeof host - 1) == 0 ? host : NULL;
    else if (g_str_equal(name, "slide"))
        value = values->slide;
    else if (values->variables)
        value = g_hash_table_lookup(values->variables, name);
    if (value)
        g_string_append(result, value);
}

char *placeholder_expand(const char *text, const struct placeholder_values *values) {
    g_autoptr(GString) result = g_string_new(NULL);
    while (result->len < PLACEHOLDER_MAX_RESULT) {
        const char *literal = text;
        const char *start = NULL;
        g_autofree char *name = next_placeholder(&text, &start);
        if (!name) {
            g_string_append(result, literal);
            break;
        }
        g_string_append_len(result, literal, start - literal);
        append_value(result, name, values);
    }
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
