/* One page of a `table`. */
#pragma once

#include "media/worker/artwork.h"
#include "media/worker/source.h"
#include "show/table.h"

struct board_request {
    const struct table *table;
    struct source *logo, *backdrop; /* either may be NULL */
    int width, height;              /* in real pixels */
    int page;                       /* from 0, and counted round and round */
    /* For its warnings, and view_scale of its view. */
    const struct load_context *context;
};

/* The artwork has the request's size, and borrows what that points to. */
bool board_make(struct artwork *artwork, const struct board_request *request, int *pages,
                GError **error);
