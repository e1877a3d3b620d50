/* "name: value" pairs, of which all must hold: a schedule's `is`, and a table's `where`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Any one of its values will do. */
struct condition {
    char *name;
    char **values; /* ends in NULL */
};

struct condition_list {
    struct condition *items;
    size_t count;
};

/* Whatever the case and the spaces around. `actual` may list several, with commas between; and
 * "true" and "false" stand for all the ways to write those. */
bool condition_matches(const char *wanted, const char *actual);
