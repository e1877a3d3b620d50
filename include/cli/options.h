/* What the subcommands' option parsing has in common. A false return has been explained on standard
 * error, and calls for EXIT_USAGE. */
#pragma once

#include "base/clock.h"
#include "render/compositor.h"

#include <glib.h>

#define EXIT_USAGE 2

struct usage {
    const char *command, *arguments, *summary;
    const GOptionEntry *entries;
    bool draws; /* takes --threads, --cpu and --cache */
    int max_arguments;
};

struct common_options {
    char *show;       /* the first argument, or NULL */
    char **arguments; /* NULL for none */
    char *cache;      /* may be NULL */
    struct renderer *renderer;
};

/* Exits after --help and --version. */
bool options_parse(const struct usage *usage, char **argv, struct common_options *options);
void options_finish(struct common_options *options);
void options_print_version(void);

bool options_refuse(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Each leaves its result alone if `text` is NULL. */
bool options_size(const char *text, int *width, int *height);
bool options_time(const char *option, const char *text, usec *span);
bool options_clock(const char *text, usec *wall_time);
/* Those of --set. */
bool options_variables(char **assignments, GHashTable *variables);
