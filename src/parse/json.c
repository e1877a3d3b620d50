#include "parse/json.h"

#include "base/problem.h"
#include "parse/cell.h"

#include <jansson.h>
#include <string.h>

#define DIGITS "0123456789"

/* 0 if no number starts here. */
static size_t number_length(const char *start) {
    const char *at = start + (*start == '-');
    if (!g_ascii_isdigit(*at))
        return 0;
    at += *at == '0' ? 1 : strspn(at, DIGITS);
    if (*at == '.' && g_ascii_isdigit(at[1]))
        at += 1 + strspn(at + 1, DIGITS);
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (g_ascii_isdigit(*exponent))
            at = exponent + strspn(exponent, DIGITS);
    }
    return (size_t)(at - start);
}

static size_t string_length(const char *start) {
    const char *at = start + 1;
    while (*at && *at != '"')
        at += *at == '\\' && at[1] ? 2 : 1;
    return (size_t)(at - start) + (*at == '"');
}

/* Jansson would turn 4.50 into a double, so it is given strings instead. `values` is set to a lower
 * bound of their number. */
static char *quote_numbers(const char *text, size_t *values) {
    GString *quoted = g_string_new(NULL);
    for (const char *at = text; *at;) {
        size_t number = number_length(at);
        size_t length = *at == '"' ? string_length(at) : MAX(number, 1);
        if (number)
            g_string_append_c(quoted, '"');
        g_string_append_len(quoted, at, (gssize)length);
        if (number)
            g_string_append_c(quoted, '"');
        *values += *at == ',';
        at += length;
    }
    return g_string_free(quoted, FALSE);
}

/* The text is cut at any \u0000, which no other part of the program could hold. */
static void add_value(struct dataset_builder *builder, const char *name, json_t *value) {
    json_t *child = NULL;
    if (json_is_object(value)) {
        dataset_open(builder, VALUE_RECORD, name);
        const char *key = NULL;
        json_object_foreach(value, key, child) {
            g_autofree char *clean = cell_cut(cell_clean(g_strdup(key)), CELL_MAX_NAME);
            add_value(builder, clean, child);
        }
        dataset_close(builder);
    } else if (json_is_array(value)) {
        dataset_open(builder, VALUE_LIST, name);
        size_t i = 0;
        json_array_foreach(value, i, child) add_value(builder, NULL, child);
        dataset_close(builder);
    } else if (json_is_string(value)) {
        g_autofree char *clean = cell_clean(g_strdup(json_string_value(value)));
        dataset_add(builder, name, clean);
    } else {
        dataset_add(builder, name,
                    json_is_null(value)   ? ""
                    : json_is_true(value) ? "true"
                                          : "false");
    }
}

static json_t *load(const char *text, GError **error) {
    size_t values = 0;
    g_autofree char *quoted = quote_numbers(text, &values);
    if (values > DATASET_MAX_VALUES) {
        (void)refuse(error, "it has more than %d values", DATASET_MAX_VALUES);
        return NULL;
    }
    json_error_t fault;
    json_t *root = json_loads(quoted, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (!root) {
        g_autofree char *reason = cell_clean(g_utf8_make_valid(fault.text, -1));
        (void)refuse(error, "line %d: not valid JSON: %s", fault.line, reason);
    }
    return root;
}

struct dataset *json_to_dataset(const char *text, GError **error) {
    json_t *root = load(text, error);
    if (!root)
        return NULL;
    g_autoptr(DatasetBuilder) builder = dataset_builder_create(DATA_JSON);
    add_value(builder, NULL, root);
    json_decref(root);
    return dataset_builder_finish(builder, USEC_NEVER, error);
}
