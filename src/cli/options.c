#include "cli/options.h"

#include "base/duration.h"
#include "base/log.h"
#include "base/placeholder.h"
#include "build_config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_THREADS 64
#define MAX_SIDE 16384

bool options_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    log_error("%s", message);
    return false;
}

void options_print_version(void) {
    puts("swelter " SWELTER_VERSION);
}

static bool create_renderer(int threads, const char *cpu, struct common_options *options) {
    if (threads < 0 || threads > MAX_THREADS)
        return options_refuse("--threads takes a number from 1 to %d", MAX_THREADS);
    options->renderer = renderer_create(threads, cpu);
    if (options->renderer)
        return true;
    return options_refuse(
        "--cpu takes scalar, sse2, avx2 or neon, and one that this processor has");
}

bool options_parse(const struct usage *usage, char **argv, struct common_options *options) {
    gboolean version = FALSE;
    int threads = 0;
    g_autofree char *cpu = NULL;
    g_auto(GStrv) rest = NULL;
    const GOptionEntry drawing[] = {
        {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Threads to draw with", "N"},
        {"cpu", 0, 0, G_OPTION_ARG_STRING, &cpu, "Kernels: scalar, sse2, avx2 or neon", "NAME"},
        {"cache", 0, 0, G_OPTION_ARG_FILENAME, &options->cache,
         "Where depth maps and fetched sources are", "DIR"},
        {0},
    };
    g_autofree char *hostname = NULL;
    const GOptionEntry of_show[] = {
        {"hostname", 0, 0, G_OPTION_ARG_STRING, &hostname, "Read the show as that box would",
         "NAME"},
        {0},
    };
    const GOptionEntry general[] = {
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, NULL},
        {0},
    };
    g_autofree char *synopsis = g_strjoin(" ", usage->command, usage->arguments, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(synopsis);
    g_option_context_set_summary(context, usage->summary);
    if (usage->entries)
        g_option_context_add_main_entries(context, usage->entries, NULL);
    if (usage->draws)
        g_option_context_add_main_entries(context, drawing, NULL);
    if (strstr(usage->arguments, "SHOW"))
        g_option_context_add_main_entries(context, of_show, NULL);
    g_option_context_add_main_entries(context, general, NULL);

    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &words, &error))
        return options_refuse("%s; try `swelter %s --help`", error->message, usage->command);
    if (version) {
        options_print_version();
        exit(EXIT_SUCCESS);
    }
    if (rest && (int)g_strv_length(rest) > usage->max_arguments)
        return options_refuse("unexpected argument \"%s\"; try `swelter %s --help`",
                              rest[usage->max_arguments], usage->command);
    if (hostname)
        g_setenv(HOSTNAME_VARIABLE, hostname, TRUE);
    options->show = rest ? g_strdup(rest[0]) : NULL;
    options->arguments = g_steal_pointer(&rest);
    return !usage->draws || create_renderer(threads, cpu, options);
}

void options_finish(struct common_options *options) {
    renderer_destroy(options->renderer);
    g_free(options->show);
    g_strfreev(options->arguments);
    g_free(options->cache);
}

static bool read_side(const char *text, int *side) {
    gint64 number = 0;
    bool valid = g_ascii_string_to_signed(text, 10, 1, MAX_SIDE, &number, NULL);
    *side = (int)number;
    return valid;
}

bool options_size(const char *text, int *width, int *height) {
    if (!text)
        return true;
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", 3);
    if (g_strv_length(sides) == 2 && read_side(sides[0], width) && read_side(sides[1], height))
        return true;
    return options_refuse("--size takes WIDTHxHEIGHT, each from 1 to %d, not \"%s\"", MAX_SIDE,
                          text);
}

bool options_time(const char *option, const char *text, usec *span) {
    if (!text || duration_parse(text, span))
        return true;
    return options_refuse("%s takes a time such as 10s, 500ms or 1m30s, not \"%s\"", option, text);
}

bool options_clock(const char *text, usec *wall_time) {
    if (!text)
        return true;
    /* ISO 8601 lets the seconds be left out, but GLib does not. */
    g_autoptr(GRegex) minutes = g_regex_new("([Tt ]\\d\\d:\\d\\d)(?!:)", G_REGEX_RAW, 0, NULL);
    g_autofree char *whole = g_regex_replace(minutes, text, -1, 0, "\\1:00", 0, NULL);
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, zone);
    if (!time || g_date_time_to_unix(time) < 0)
        return options_refuse("--clock takes a date and time such as 2026-12-26T07:00, not \"%s\"",
                              text);
    *wall_time = (g_date_time_to_unix(time) * USEC_PER_SEC) + g_date_time_get_microsecond(time);
    return true;
}

static bool read_assignment(const char *text, GHashTable *variables) {
    const char *equals = strchr(text, '=');
    if (!equals)
        return options_refuse("--set takes NAME=VALUE, not \"%s\"", text);
    g_autofree char *name = g_strndup(text, (size_t)(equals - text));
    g_autoptr(GError) error = NULL;
    if (!variable_check_name(name, &error))
        return options_refuse("--set: %s", error->message);
    if (strlen(equals + 1) > VARIABLE_MAX_VALUE || !g_utf8_validate(equals + 1, -1, NULL))
        return options_refuse("--set: a value is at most %d bytes of UTF-8", VARIABLE_MAX_VALUE);
    g_hash_table_insert(variables, g_steal_pointer(&name), g_strdup(equals + 1));
    return true;
}

bool options_variables(char **assignments, GHashTable *variables) {
    for (char **text = assignments; text && *text; text++) {
        if (!read_assignment(*text, variables))
            return false;
    }
    return true;
}
