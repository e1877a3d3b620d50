/* Puts a release on the box, beside the one that plays. */
#pragma once

#include "fleet/release/installed.h"

struct install {
    struct installed *installed; /* loses the releases that have to make room */
    const char *store;           /* may be NULL */
    const char *id;
    release_progress *progress;
    void (*checking)(void *data);
    void *data;
};

/* Takes what it can from the releases that are there, fetches the rest, verifies all and checks the
 * show. It can be killed at any moment. A copy that is there already is replaced. */
bool install_release(const struct install *install, GError **error);
