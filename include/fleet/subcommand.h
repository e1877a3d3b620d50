/* What the subcommands of swelter-fleet share. */
#pragma once

#include "fleet/config.h"

/* `words` starts with the subcommand's name. Returns the exit status; main prints any error. */
typedef int subcommand(const char *config_path, char **words, GError **error);

/* Prints the config's problems. NULL, for which the status is EXIT_USAGE, if one is an error. */
struct fleet_config *subcommand_config(const char *path);
typedef struct fleet_config FleetConfig;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FleetConfig, fleet_config_destroy)

/* Reads the options in `entries`, and --help. Returns the other words, of which there must be from
 * `least` to `most`, or NULL. `form` names them, as in "TARGET FOLDER". */
char **subcommand_parse(char **words, const char *form, const GOptionEntry *entries, unsigned least,
                        unsigned most, GError **error);
