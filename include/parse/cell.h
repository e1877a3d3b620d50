/* Texts as a dataset holds them. All take and give valid UTF-8. */
#pragma once

#include <glib.h>

/* Drops control characters, in place. A line end of any kind becomes \n, and a tab a space. */
char *cell_clean(char *text);
/* A clean copy with no spaces around it. */
char *cell_trimmed(const char *text);
/* Cleans and trims it in place, and makes each run of spaces and line ends one space. */
char *cell_one_line(char *text);
/* Shortens it in place, between two characters. */
char *cell_cut(char *text, size_t max_bytes);

/* Of a header or a key. Folding a name takes quadratic time at worst. */
#define CELL_MAX_NAME 512
