/* swelter-fleet: the agent on each box, and the operator's commands. */
#include "base/log.h"
#include "base/problem.h"
#include "base/text.h"
#include "build_config.h"
#include "fleet/forget.h"
#include "fleet/list.h"
#include "fleet/operator.h"
#include "fleet/plays/report.h"
#include "fleet/release/deploy.h"
#include "fleet/release/update.h"
#include "fleet/run_agent.h"
#include "fleet/send.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *arguments, *help;
    subcommand *run;
} subcommands[] = {
    {"agent", "[--socket PATH] [--state DIR]", "Connect this box to the fleet", run_agent},
    {"list", "[TARGET] [--json] [--check]", "Say what each box shows, and what is wrong", run_list},
    {"deploy", "TARGET FOLDER [--at TIME]", "Have the boxes fetch a folder and play it",
     run_deploy},
    {"rollback", "TARGET", "Go back to the release before", run_rollback},
    {"report", "--from DATE --until DATE", "Print the plays by label, box and day, as CSV",
     run_report},
    {"send", "TARGET VERB [ARGUMENT]...", "Run any verb of swelterctl on those boxes", run_send},
    {"forget", "TARGET", "Remove a box that is gone, or an empty group", run_forget},
};

static void print_help(FILE *stream) {
    (void)fputs("Usage: swelter-fleet [--config FILE] COMMAND [ARGUMENT]...\n\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++)
        (void)fprintf(stream, "  %s %s\n      %s\n", subcommands[i].name, subcommands[i].arguments,
                      subcommands[i].help);
    (void)fputs("\nTARGET is a box's name, @GROUP or @all. The default FILE is\n"
                "~/.config/swelter/fleet.yaml if it exists, else " SWELTER_FLEET_CONFIG ".\n",
                stream);
}

static char *default_config(void) {
    g_autofree char *own = g_build_filename(g_get_user_config_dir(), "swelter/fleet.yaml", NULL);
    return g_strdup(g_file_test(own, G_FILE_TEST_EXISTS) ? own : SWELTER_FLEET_CONFIG);
}

static int run_subcommand(const char *config, char **words, GError **error) {
    const char *names[G_N_ELEMENTS(subcommands)];
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++) {
        names[i] = subcommands[i].name;
        if (g_str_equal(words[0], names[i]))
            return subcommands[i].run(config, words, error);
    }
    const char *nearest = text_nearest(words[0], names, G_N_ELEMENTS(names));
    if (nearest)
        log_error("no command named \"%s\"; did you mean \"%s\"?", words[0], nearest);
    else
        log_error("no command named \"%s\"; `swelter-fleet --help` lists them", words[0]);
    return EXIT_USAGE;
}

/* --config may stand anywhere before "--". */
static int run(char **argv, GError **error) {
    const char *given = NULL;
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (bool ended = false; *argv; argv++) {
        ended = ended || g_str_equal(*argv, "--");
        if (ended || (!g_str_equal(*argv, "--config") && !g_str_has_prefix(*argv, "--config="))) {
            g_ptr_array_add(kept, *argv);
        } else if (!(given = strchr(*argv, '=') ? strchr(*argv, '=') + 1 : *++argv)) {
            log_error("--config needs a file");
            return EXIT_USAGE;
        }
    }
    g_ptr_array_add(kept, NULL);
    char **words = (char **)kept->pdata;
    if (!words[0] || g_str_equal(words[0], "--help") || g_str_equal(words[0], "-h")) {
        print_help(words[0] ? stdout : stderr);
        return words[0] ? EXIT_SUCCESS : EXIT_USAGE;
    }
    if (g_str_equal(words[0], "--version")) {
        puts("swelter-fleet " SWELTER_VERSION);
        return EXIT_SUCCESS;
    }
    g_autofree char *config = given ? g_strdup(given) : default_config();
    return run_subcommand(config, words, error);
}

int main(int argc, char **argv) {
    (void)setlocale(LC_CTYPE, "");
    (void)signal(SIGPIPE, SIG_IGN);
    g_set_prgname("swelter-fleet");
    if (argc == 4 && g_str_equal(argv[1], UPDATE_COMMAND))
        return update_main(argv[2], argv[3]);
    g_autoptr(GError) error = NULL;
    int status = run(argv + 1, &error);
    if (error)
        log_error("%s", error->message);
    return status;
}
