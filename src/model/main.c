/* `swelter model`. It is a program of its own, so that the daemon links no network library. */
#include "base/log.h"
#include "base/problem.h"
#include "base/text.h"
#include "build_config.h"
#include "media/model_files.h"
#include "model/install.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXIT_USAGE 2

static void print_model(const char *path, const char *note) {
    struct stat status = {0};
    g_autofree char *name = model_name(path);
    g_autofree char *size = stat(path, &status) == 0
                                ? g_strdup_printf("%.1f MB", (double)status.st_size / 1e6)
                                : g_strdup(g_strerror(errno));
    g_autofree char *raw = g_strdup_printf("%-26s %9s  %s%s", name, size, path, note);
    g_autofree char *line = text_printable(raw);
    puts(line);
}

static bool list(void) {
    g_autoptr(GPtrArray) paths = model_list();
    const char *named = g_getenv(MODEL_VARIABLE);
    bool has_named = named && *named;
    if (has_named)
        print_model(named, "  (in use, by $" MODEL_VARIABLE ")");
    for (guint i = 0; i < paths->len; i++)
        print_model(paths->pdata[i], i == 0 && !has_named ? "  (in use)" : "");
    if (paths->len == 0 && !has_named)
        puts("No model is installed. `swelter model install` fetches " DEFAULT_MODEL ".");
    return true;
}

/* With no name, the only one there is. */
static bool remove_model(const char *wanted, GError **error) {
    g_autoptr(GPtrArray) paths = model_list();
    g_autofree char *plain = wanted ? model_name(wanted) : NULL;
    if (!wanted && paths->len != 1)
        return refuse(error, paths->len
                                 ? "name the model to remove; `swelter model list` has the names"
                                 : "no model is installed");
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *name = model_name(path);
        if (plain && !g_str_equal(name, plain))
            continue;
        if (unlink(path) < 0)
            return refuse(error, "cannot remove %s: %s", path, g_strerror(errno));
        printf("Removed %s\n", path);
        return true;
    }
    return refuse(error, "no model named \"%s\" is installed; `swelter model list` has the names",
                  wanted);
}

static int run(char **words, const char *sha256) {
    guint count = words ? g_strv_length(words) : 0;
    const char *verb = count > 0 && count <= 2 ? words[0] : "";
    g_autoptr(GError) error = NULL;
    bool done = false;
    if (g_str_equal(verb, "install")) {
        done = model_install(words[1] ? words[1] : DEFAULT_MODEL, sha256, &error);
    } else if (g_str_equal(verb, "remove")) {
        done = remove_model(words[1], &error);
    } else if (g_str_equal(verb, "list") && count == 1) {
        done = list();
    } else {
        log_error("model takes install [NAME|FILE|URL], list or remove [NAME]");
        return EXIT_USAGE;
    }
    if (!done)
        log_error("%s", error->message);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    (void)setlocale(LC_ALL, "");
    (void)setlocale(LC_NUMERIC, "C");
    g_set_prgname("swelter");
    gboolean version = FALSE;
    g_autofree char *sha256 = NULL;
    g_auto(GStrv) rest = NULL;
    const GOptionEntry entries[] = {
        {"sha256", 0, 0, G_OPTION_ARG_STRING, &sha256, "The checksum that the model must have",
         "HEX"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context =
        g_option_context_new("model install [NAME|FILE|URL] | list | remove [NAME]");
    g_option_context_set_summary(
        context, "Manage the depth models of `maps: auto`. The default is " DEFAULT_MODEL ".");
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &words, &error)) {
        log_error("%s; try `swelter model --help`", error->message);
        return EXIT_USAGE;
    }
    if (!version)
        return run(rest, sha256);
    puts("swelter " SWELTER_VERSION);
    return EXIT_SUCCESS;
}
