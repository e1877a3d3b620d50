#include "fleet/subcommand.h"

#include "base/problem.h"

struct fleet_config *subcommand_config(const char *path) {
    g_autoptr(GPtrArray) problems = problems_create();
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct fleet_config *config = fleet_config_load(path, problems);
    problems_print(problems, printed);
    return config;
}

char **subcommand_parse(char **words, const char *form, const GOptionEntry *entries, unsigned least,
                        unsigned most, GError **error) {
    g_autofree char *usage = g_strchomp(g_strjoin(" ", words[0], form, NULL));
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_auto(GStrv) rest = NULL;
    const GOptionEntry remaining[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, NULL},
        {0},
    };
    if (entries)
        g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, remaining, NULL);
    g_auto(GStrv) copy = g_strdupv(words);
    if (!g_option_context_parse_strv(context, &copy, error))
        return NULL;
    unsigned count = rest ? g_strv_length(rest) : 0;
    if (count < least || count > most) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "the form is: swelter-fleet %s", usage);
        return NULL;
    }
    return rest ? g_steal_pointer(&rest) : g_new0(char *, 1);
}
