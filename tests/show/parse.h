/* Configs from text, for the tests of this folder. */
#pragma once

#include "unit.h"

#include "show/show.h"

#include <stdlib.h>

static inline struct show *parse_cleanly(const char *text) {
    g_autoptr(GPtrArray) problems = problems_create();
    struct show *show = show_parse("/shop/show.yaml", text, strlen(text), problems);
    if (!show || problems->len > 0) {
        fail_msg("%s\n%s", text, problem_format(problems->pdata[0]));
        abort();
    }
    return show;
}

static inline void assert_refused(const char *text, const char *message) {
    g_autoptr(GPtrArray) problems = problems_create();
    if (show_parse("show.yaml", text, strlen(text), problems)) {
        fail_msg("accepted: %.200s", text);
        abort();
    }
    g_autofree char *line = problem_format(problems_first_error(problems));
    assert_contains(line, message);
}
