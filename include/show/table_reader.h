/* Reads `table`. */
#pragma once

#include "show/values.h"

/* Fills a pointer to a table_spec, which starts from that of the reader's defaults. */
key_reader read_table;
/* Notes a problem if it names no source. */
void check_table(struct reader *reader, yaml_node_t *node, const struct table_spec *table);
