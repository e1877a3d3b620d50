/* A box's tallies on its disk, and their way to the store. These calls block. */
#pragma once

#include "fleet/plays/tally.h"

struct ledger {
    char *folder;
    const char *box;
    const char *store; /* may be NULL */
};

/* Takes from `days` what it has saved. */
bool ledger_save(const struct ledger *ledger, json_t *days, GError **error);
/* Sends the tallies that have changed since they were last sent. `cancel` is as for rclone_write.
 */
bool ledger_send(const struct ledger *ledger, const int *cancel, GError **error);
