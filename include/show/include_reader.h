/* Reads `include`. */
#pragma once

#include "show/reader.h"

/* `root`, which is that of the file at `path`, laid over those of the files that it includes. */
yaml_node_t *read_with_includes(struct reader *reader, const char *path, yaml_node_t *root);
