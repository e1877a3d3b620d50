/* What a CSV file does not say of itself: its delimiter, and which row is its header. */
#pragma once

#include "parse/csv_rows.h"

/* The header is among this many filled rows. */
#define CSV_MAX_TITLES 20

/* Splits it at its own delimiter. Moves `text` past a line that only declares that. */
struct csv_rows *csv_find_rows(const char **text);
/* An index into `rows`, which has at least one. */
int csv_find_header(const struct csv_rows *rows);
