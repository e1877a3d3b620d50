#include "show/condition.h"

#include "base/columns.h"
#include "base/text.h"

#include <glib.h>
#include <string.h>

bool condition_matches(const char *wanted, const char *actual) {
    g_autofree char *folded_wanted = text_fold_case(wanted);
    g_autofree char *folded_actual = text_fold_case(actual);
    const char *word = text_strip(folded_wanted);
    if (g_str_equal(word, "true") || g_str_equal(word, "false"))
        return cell_is_true(actual) == (*word == 't');
    bool matches = g_str_equal(word, text_strip(folded_actual));
    /* The comma of 4,50 makes no list. */
    for (char *at = strchr(folded_actual, ','); at; at = strchr(at + 1, ',')) {
        if (at == folded_actual || !g_ascii_isdigit(at[-1]) || !g_ascii_isdigit(at[1]))
            *at = ';';
    }
    g_auto(GStrv) parts = g_strsplit(folded_actual, ";", -1);
    for (char **part = parts; *part && *word && !matches; part++)
        matches = g_str_equal(word, text_strip(*part));
    return matches;
}
