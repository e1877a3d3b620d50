/* How the cells of prices and tags are read. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* As typed, except that a bare number gets the `currency`, if there is one. */
char *cell_format_price(const char *cell, const char *currency);

/* Adds each tag of the cell to `tags`, which frees them, unless it is there already. */
void cell_split_tags(const char *cell, GPtrArray *tags);

/* Whether it has a digit and no letter, as an amount or a time has. */
bool cell_is_numeric(const char *cell);
