/* Text to a YAML document, within the limits, with the usual slips named. */
#pragma once

#include "show/reader.h"

/* False if the text is no usable YAML. */
bool document_open(struct reader *reader, const char *text, size_t length);
void document_close(struct reader *reader);
