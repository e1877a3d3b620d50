#pragma once

#include <stddef.h>

/* Valid UTF-8 on one line, with control characters escaped. The caller frees it. */
char *text_printable(const char *text);

/* Of `count` words, the one that `typed` most likely misspells, or NULL if none is close. */
const char *text_nearest(const char *typed, const char *const *words, size_t count);
