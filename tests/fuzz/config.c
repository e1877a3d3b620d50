/* Any text gives a show or an error, never both and never neither. As an included file or a
 * folder's playlist, it does no harm. */
#include "fuzz/fuzz.h"
#include "show/show.h"

#include <string.h>

static void read_as_part(const uint8_t *data, size_t size) {
    static const char *const configs[] = {
        "{include: part.yaml, defaults: {fit: cover}, slides: a/}",
        "slides: [{folder: ., when: {days: mon}, table: m.csv}]"};
    g_autoptr(GHashTable) parts = variables_create();
    g_hash_table_insert(parts, g_strdup("/shop/part.yaml"), g_strndup((const char *)data, size));
    g_hash_table_insert(parts, g_strdup("/shop/./playlist.yaml"),
                        g_strndup((const char *)data, size));
    for (size_t i = 0; i < G_N_ELEMENTS(configs); i++) {
        g_autoptr(GPtrArray) problems = problems_create();
        struct show *show = show_parse_with("/shop/show.yaml", configs[i], strlen(configs[i]),
                                            (struct show_parts){.earlier = parts}, problems);
        g_assert(show || i == 0);
        show_unref(show);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GPtrArray) problems = problems_create();
    struct show *show = show_parse("/shop/show.yaml", (const char *)data, size, problems);
    g_assert((show == NULL) == (problems_first_error(problems) != NULL));
    for (guint i = 0; i < problems->len; i++) {
        g_autofree char *line = problem_format(problems->pdata[i]);
        g_assert(g_utf8_validate(line, -1, NULL));
    }
    struct local_time now = local_time_at(INT64_C(1798268400) * USEC_PER_SEC);
    g_autoptr(Scope) scope = scope_create(show ? show->variables : NULL, NULL);
    for (size_t i = 0; show && i < show->display.slides->count; i++)
        when_holds(show->display.slides->items[i].when, &now, scope);
    show_unref(show);
    read_as_part(data, size);
    return 0;
}
