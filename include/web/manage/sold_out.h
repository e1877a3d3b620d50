/* Sold out for today: the variable SOURCE.ITEM.sold out, which ends by itself. */
#pragma once

#include "web/manage/menu.h"

/* The indices of the rows that the board shows as sold out, by the file or by one of the daemon's
 * `variables`, which may be NULL. */
json_t *sold_out_rows(const struct menu *menu, json_t *variables);
/* What to ask the daemon, for the item to be so until the day ends. A `row` that is not
 * negative picks one of several with that name. */
json_t *sold_out_request(const struct menu *menu, const char *item, int64_t row, bool is_sold_out,
                         GError **error);
