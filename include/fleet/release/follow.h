/* Tells the operator how the boxes get on with an order. */
#pragma once

#include "fleet/roster.h"

/* Returns the exit status, once each box has carried out or refused the order of `sequence`, is
 * offline, or has got no further for `patience`. */
int follow_order(struct roster *roster, int64_t sequence, usec patience);

/* What the box of `status` is fetching or waiting for, as printable text; NULL if nothing. The
 * caller frees it. */
char *follow_describe(const json_t *status);
