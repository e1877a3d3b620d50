/* Any text gives a show or an error, never both and never neither. */
#include "fuzz/fuzz.h"
#include "show/show.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GPtrArray) problems = problems_create();
    struct show *show = show_parse("/shop/show.yaml", (const char *)data, size, problems);
    g_assert((show == NULL) == (problems_first_error(problems) != NULL));
    for (guint i = 0; i < problems->len; i++) {
        g_autofree char *line = problem_format(problems->pdata[i]);
        g_assert(g_utf8_validate(line, -1, NULL));
    }
    struct local_time now = local_time_at(INT64_C(1798268400) * USEC_PER_SEC);
    for (size_t i = 0; show && i < show->display.slides->count; i++)
        when_holds(show->display.slides->items[i].when, &now, show->variables);
    show_unref(show);
    return 0;
}
