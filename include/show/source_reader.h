/* Reads `sources`. */
#pragma once

#include "show/values.h"

/* Into the reader's own list. */
key_reader read_sources;

/* The source for a table's `file`: one that has it already, or else a new one. NULL, with the
 * problem noted, if there is no room. */
const struct source_spec *reader_source_of_file(struct reader *reader, yaml_node_t *node,
                                                char *path, char *encoding);
/* The source that `name` starts with, as "weather" of "weather.days"; or NULL. */
const struct source_spec *reader_find_source(const struct reader *reader, const char *name);

key_reader read_encoding;
