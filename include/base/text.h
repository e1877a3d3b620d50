#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

/* Valid UTF-8 on one line, with control characters escaped. The caller frees it. */
char *text_printable(const char *text);

/* Of `count` words, the one that `typed` most likely misspells, or NULL if none is close. */
const char *text_nearest(const char *typed, const char *const *words, size_t count);

/* Cuts the spaces off the end of valid UTF-8, and returns its first character that is none. Unlike
 * g_strstrip, it knows the no-break spaces that spreadsheets leave. */
char *text_strip(char *text);

/* False for nothing, a zero, and no, false or off in any case. */
bool text_is_true(const char *text);

/* The same for texts that differ only in case or in how their accents are coded. The caller frees
 * it. */
char *text_fold_case(const char *text);

/* By a strftime format that a user gave. The caller frees it. */
char *text_of_time(const char *format, const struct tm *time);
