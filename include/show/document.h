/* Text to a YAML document, within the limits, with the usual slips named. */
#pragma once

#include "show/reader.h"

/* Adds the file at `path` to the reader's, of which the first is the show's own. Returns its root:
 * NULL if it is empty, and with the problem noted if it is no usable YAML. */
yaml_node_t *document_open(struct reader *reader, const char *path, const char *text,
                           size_t length);
/* Frees one of the reader's files. */
void document_close(void *data);
