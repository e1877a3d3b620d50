/* fleet.yaml, which boxes and operators both have. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct broker_address {
    const char *url, *host;
    int port;
    bool tls;
};

/* What was not given is NULL, and paths are absolute. */
struct fleet_config {
    struct broker_address broker;
    const char *ca, *user, *password_file, *cert, *key;
    const char *name;    /* the host's by default, which may be no valid name */
    const char **groups; /* ends in NULL, and is never NULL itself */
    const char *store;   /* an rclone remote, or a path */
    bool home_assistant;
    GPtrArray *arena; /* all that it points to */
};

/* NULL if it adds an error to `problems`. */
struct fleet_config *fleet_config_load(const char *path, GPtrArray *problems);
struct fleet_config *fleet_config_parse(const char *path, const char *text, size_t length,
                                        GPtrArray *problems);
void fleet_config_destroy(struct fleet_config *config);
