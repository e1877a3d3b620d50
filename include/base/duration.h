#pragma once

#include "base/clock.h"

#include <stdbool.h>

/* Reads "10", "10 s", "1,5s", "500ms", "1m30s" or "2 min"; a bare number is seconds. */
bool duration_parse(const char *text, usec *span);

/* Writes "1m30s" or "2.5s". The caller frees it. */
char *duration_format(usec span);
