/* Puts a release on the box, beside the one that plays. */
#pragma once

#include "fleet/release/installed.h"

struct install {
    struct installed *installed; /* loses the releases that have to make room */
    const char *store;           /* may be NULL */
    const char *id;
    /* The ids of all that are to play, the soonest first, ending in NULL. Their downloads stay, and
     * those before `id` are not removed to make room for it. */
    const char *const *pending;
    release_progress *progress;
    void (*checking)(void *data);
    void *data;
};

/* Takes what it can from the releases that are there, fetches the rest, verifies all and checks the
 * show. It can be killed at any moment. A copy that is there already is replaced. */
bool install_release(const struct install *install, GError **error);
