#include "show/condition.h"

#include "base/columns.h"
#include "base/text.h"

#include <glib.h>

bool condition_matches(const char *wanted, const char *actual) {
    g_autofree char *folded_wanted = text_fold_case(wanted);
    g_autofree char *folded_actual = text_fold_case(actual);
    const char *word = text_strip(folded_wanted);
    if (g_str_equal(word, "true") || g_str_equal(word, "false"))
        return cell_is_true(actual) == (*word == 't');
    bool matches = g_str_equal(word, text_strip(folded_actual));
    /* The comma of 4,50 makes no list. */
    g_auto(GStrv) parts = g_strsplit_set(folded_actual, g_ascii_isdigit(*word) ? ";" : ",;", -1);
    for (char **part = parts; *part && *word && !matches; part++)
        matches = g_str_equal(word, text_strip(*part));
    return matches;
}
