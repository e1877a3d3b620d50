/* Whether a reply may take the place of a source's copy. */
#pragma once

#include "show/source_spec.h"

/* What a file was found to hold. */
struct content {
    enum data_format format; /* DATA_AUTO if it does not parse */
    int columns;             /* of a table's first row; 0 if it has no rows */
    bool is_error_reply;     /* JSON with nothing but a server's words for an error */
};

/* Blocks while a worker parses the file, as the daemon would. */
bool vet_file(const struct source_spec *spec, const char *path, struct content *content,
              GError **error);

/* Servers send error pages with a status of 200, and many of those parse as something. */
bool vet_replacement(const struct source_spec *spec, GBytes *copy, struct content of_copy,
                     GBytes *reply, struct content of_reply, GError **error);
