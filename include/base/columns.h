/* What the columns of a table mean, by their headers. */
#pragma once

#include <stdbool.h>

enum column_role {
    ROLE_PLAIN,
    ROLE_SECTION,
    ROLE_NAME,
    ROLE_DESCRIPTION,
    ROLE_PRICE,
    ROLE_TAGS,
    ROLE_SOLD_OUT,
    ROLE_HIDDEN,
};

/* `size`, which may be NULL, is set to what a price's header has besides, such as "Small" for
 * "Price (Small)", or else to "". The caller frees that. */
enum column_role column_role_of(const char *header, char **size);

/* The headers that have a role, as name_fold gives them, ending in NULL. */
const char *const *column_role_keys(enum column_role role);

/* False for nothing, zero, a dash, and the words that spreadsheets have for false. */
bool cell_is_true(const char *cell);
