#include "parse/fixtures.h"

#include <string.h>

static void append_value(GString *text, const struct dataset *dataset, value_id value) {
    enum value_kind kind = value_kind(dataset, value);
    g_string_append(text, kind == VALUE_LIST     ? "["
                          : kind == VALUE_RECORD ? "{"
                                                 : value_text(dataset, value));
    value_foreach(dataset, value, child) {
        if (child != value_first(dataset, value) &&
            (kind == VALUE_RECORD || value_kind(dataset, child) == VALUE_TEXT))
            g_string_append_c(text, '|');
        if (kind == VALUE_RECORD)
            g_string_append_printf(text, "%s=", value_name(dataset, child));
        append_value(text, dataset, child);
    }
    g_string_append(text, kind == VALUE_LIST ? "]" : kind == VALUE_RECORD ? "}" : "");
}

char *describe_bytes(const char *bytes, size_t size, struct data_options options) {
    g_autoptr(GBytes) content = g_bytes_new(bytes, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Dataset) dataset = data_parse(content, &options, &error);
    if (!dataset)
        return g_strconcat("error: ", error->message, NULL);
    GString *text = g_string_new(NULL);
    append_value(text, dataset, VALUE_ROOT);
    return g_string_free(text, FALSE);
}

char *describe(const char *text, struct data_options options) {
    return describe_bytes(text, strlen(text), options);
}

void check_parsed(const char *text, struct data_options options, const char *expected) {
    g_autofree char *result = describe(text, options);
    if (!g_str_equal(result, expected))
        fail_msg("%.500s\ngave %.500s\nnot  %.500s", text, result, expected);
}

void check_refused(const char *text, struct data_options options, const char *part) {
    g_autofree char *result = describe(text, options);
    if (!g_str_has_prefix(result, "error: ") || !strstr(result, part))
        fail_msg("%.500s\ngave %.500s\nnot an error with %s", text, result, part);
}

char *repeat(const char *head, const char *middle, int count, const char *tail) {
    GString *text = g_string_new(head);
    for (int i = 0; i < count; i++)
        g_string_append(text, middle);
    return g_string_free(g_string_append(text, tail), FALSE);
}
