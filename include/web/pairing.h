/* The one-time PIN that makes the first owner. It is used under the lock of the accounts. */
#pragma once

#include "base/clock.h"

#include <stdbool.h>

#define PAIRING_TIME (30 * 60 * USEC_PER_SEC)
#define PAIRING_TRIES 5

/* All zero has never begun. */
struct pairing {
    char pin[7];
    usec ends_at;
    int wrong;
    unsigned generation; /* of the accounts, when it began */
};

/* It begins anew for each generation of the accounts that has no owner. Returns whether it is open.
 */
bool pairing_update(struct pairing *pairing, bool has_owner, unsigned generation, usec now);
/* Spaces and hyphens do not count. After several wrong ones, the PIN changes. */
bool pairing_try(struct pairing *pairing, const char *typed);
