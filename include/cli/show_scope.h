/* A show's sources, read there and then. */
#pragma once

#include "base/scope.h"
#include "media/worker.h"
#include "show/show.h"

struct scope_request {
    const struct show *show;
    GHashTable *variables; /* to lay over the show's; may be NULL */
    const char *cache;     /* NULL: the default */
    usec clock;            /* the wall-clock time that calendars are read for */
    usec stale_clock;      /* and the one by which content is stale */
};

/* A file that cannot be read is an error, and a source that is stale or has not been fetched gives
 * a warning. */
struct scope *show_scope_read(const struct scope_request *request, struct worker *worker,
                              GPtrArray *problems);
