#include "base/date.h"
#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "build_config.h"
#include "cli/check.h"
#include "cli/maps.h"
#include "cli/options.h"
#include "cli/render.h"
#include "cli/schedule.h"
#include "daemon/daemon.h"
#include "media/model_files.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bool check_backend(const char *name) {
    static const char *const names[] = {"auto", "kms", "fbdev", "headless", "pipe", NULL};
    if (!g_strv_contains(names, name))
        return options_refuse("--backend takes auto, kms, fbdev, headless or pipe");
    if (!g_str_equal(name, "pipe") || !isatty(STDOUT_FILENO))
        return true;
    return options_refuse("--backend pipe writes video; add `| mpv -` to watch it");
}

static int run(char **argv) {
    g_autofree char *backend = NULL;
    g_autofree char *device = NULL;
    g_autofree char *size = NULL;
    g_autofree char *socket = NULL;
    g_autofree char *state = NULL;
    const GOptionEntry entries[] = {
        {"backend", 0, 0, G_OPTION_ARG_STRING, &backend, "auto, kms, fbdev, headless or pipe",
         "NAME"},
        {"device", 0, 0, G_OPTION_ARG_FILENAME, &device, "Use only this card or framebuffer",
         "PATH"},
        {"size", 0, 0, G_OPTION_ARG_STRING, &size, "For headless and pipe (1920x1080)", "WxH"},
        {"socket", 0, 0, G_OPTION_ARG_FILENAME, &socket, "Where to listen for commands", "PATH"},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &state, "Where to keep what outlives a restart",
         "DIR"},
        {0},
    };
    struct usage usage = {.command = "run",
                          .arguments = "[SHOW]",
                          .summary = "Play a show on the display.",
                          .entries = entries,
                          .draws = true,
                          .max_arguments = 1};
    struct common_options common = {0};
    struct backend_options output = {.width = 1920, .height = 1080};
    int status = EXIT_USAGE;
    daemon_block_signals();
    if (options_parse(&usage, argv, &common) && options_size(size, &output.width, &output.height) &&
        check_backend(backend ? backend : "auto")) {
        output.name = backend ? backend : "auto";
        output.device = device;
        struct daemon_options options = {.show_path =
                                             common.show ? common.show : SWELTER_DEFAULT_SHOW,
                                         .socket_path = socket,
                                         .state_folder = state,
                                         .cache_folder = common.cache,
                                         .backend = output,
                                         .renderer = common.renderer};
        g_autofree char *missing = date_locale_problem();
        if (missing)
            log_warning("%s", missing);
        status = daemon_run(&options);
    }
    options_finish(&common);
    return status;
}

static int check(char **argv) {
    g_autofree char *clock = NULL;
    g_autofree char *cache = NULL;
    gboolean strict = FALSE, every_file = FALSE;
    const GOptionEntry entries[] = {
        {"strict", 0, 0, G_OPTION_ARG_NONE, &strict, "Fail on warnings too", NULL},
        {"every-file", 0, 0, G_OPTION_ARG_NONE, &every_file,
         "Fail if a folder's picture or clip cannot play", NULL},
        {"cache", 0, 0, G_OPTION_ARG_FILENAME, &cache, "Where fetched sources are", "DIR"},
        {"clock", 0, 0, G_OPTION_ARG_STRING, &clock, "Say what is on at this time", "ISO8601"},
        {0},
    };
    struct usage usage = {.command = "check",
                          .arguments = "[SHOW]",
                          .summary = "Report a show's problems and print its playlist.",
                          .entries = entries,
                          .draws = false,
                          .max_arguments = 1};
    struct common_options common = {0};
    usec wall_time = 0;
    int status = EXIT_USAGE;
    if (options_parse(&usage, argv, &common) && options_clock(clock, &wall_time))
        status = check_main(
            &(struct check_options){common.show ? common.show : SWELTER_DEFAULT_SHOW,
                                    clock ? &wall_time : NULL, cache, strict, every_file});
    options_finish(&common);
    return status;
}

static int outputs(char **argv) {
    struct usage usage = {.command = "outputs",
                          .arguments = "",
                          .summary = "List the cards, connectors and modes.",
                          .entries = NULL,
                          .draws = false,
                          .max_arguments = 0};
    struct common_options common = {0};
    if (!options_parse(&usage, argv, &common))
        return EXIT_USAGE;
    return backend_list_displays(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int model(char **argv) {
    g_autofree char *path = process_program_path("model", "swelter-model");
    execv(path, argv);
    log_error("%s", errno == ENOENT ? NO_DEPTH_PACKAGE : g_strerror(errno));
    return EXIT_FAILURE;
}

static const char *const command_names[] = {"run",     "render", "check", "schedule",
                                            "outputs", "maps",   "model"};
static int (*const commands[])(char **argv) = {run,     render_main, check, schedule_main,
                                               outputs, maps_main,   model};

static const char help[] =
    "Usage: swelter COMMAND [OPTION]...\n"
    "\n"
    "  run [SHOW]           Play a show on the display\n"
    "  render SHOW -o OUT   Draw a show into PNG, GIF or Y4M files\n"
    "  check [SHOW]         Report a show's problems and print its playlist\n"
    "  schedule [SHOW]      Print what plays when, through one day\n"
    "  outputs              List the cards, connectors and modes\n"
    "  maps PICTURE...      Write a depth map beside each picture, or all in a folder\n"
    "  model install        Fetch the depth model; also list and remove\n"
    "\n"
    "SHOW is a config file, a folder of pictures or one picture. The default "
    "is\n" SWELTER_DEFAULT_SHOW ".\n"
    "`swelter COMMAND --help` lists the options, and swelter(5) describes the config.\n";

int main(int argc, char **argv) {
    date_set_locale();
    g_set_prgname("swelter");
    if (argc < 2) {
        (void)fputs(help, stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help")) {
        (void)fputs(help, stdout);
        return EXIT_SUCCESS;
    }
    if (g_str_equal(name, "--version")) {
        options_print_version();
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(name, command_names[i]))
            return commands[i](argv + 1);
    }
    const char *nearest = text_nearest(name, command_names, G_N_ELEMENTS(command_names));
    options_refuse("no command named \"%s\"; try `swelter %s`", name, nearest ? nearest : "--help");
    return EXIT_USAGE;
}
