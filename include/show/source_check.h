/* Whether new content that parses would still do harm to the show's tables. */
#pragma once

#include "show/show.h"

/* False if a table of `source` cannot be filled from `content`, though it can from `before`, which
 * may be NULL. */
bool source_suits_tables(const struct show *show, const struct source_spec *source,
                         struct dataset *content, struct dataset *before, GError **error);

/* False if a CSV file seems to have lost its header, or to be cut off in it. */
bool source_keeps_header(const struct dataset *content, const struct dataset *before,
                         GError **error);
