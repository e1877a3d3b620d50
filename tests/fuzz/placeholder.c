/* Any text, which is also the value of ${a} and may name the source s, expands to UTF-8 of a
 * bounded length. */
#include "base/placeholder.h"
#include "base/rows.h"
#include "fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GHashTable) variables = variables_create();
    g_hash_table_insert(variables, g_strdup("a"), g_strdup(text));
    g_autoptr(GHashTable) datasets = datasets_create();
    g_hash_table_insert(datasets, g_strdup("s"),
                        dataset_of_rows(DATA_CSV, "name|a.b|1\nb|2|\n1||a"));
    g_autoptr(Scope) scope = scope_create(variables, datasets);
    struct photo photo = {{[PHOTO_TITLE] = text, [PHOTO_TAKEN] = text}};
    struct placeholder_values values = {scope, INT64_C(1798268400) * USEC_PER_SEC, text, &photo};
    g_autofree char *expanded = placeholder_expand(text, &values);
    g_assert(g_utf8_validate(expanded, -1, NULL));
    /* Each byte that is not UTF-8 becomes three. */
    g_assert(strlen(expanded) <= (size_t)3 * PLACEHOLDER_MAX_RESULT);
    g_assert(placeholder_next_change(text, values.wall_time) > values.wall_time);
    g_strfreev(placeholder_variables(text));
    variable_check_name(text, NULL);
    return 0;
}
