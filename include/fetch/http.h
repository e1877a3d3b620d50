/* One GET with its redirects, within a source's limits of time and size. It blocks. */
#pragma once

#include "show/source_spec.h"

#include <stdatomic.h>

struct fetch_request {
    const struct source_spec *spec;
    GStrv secret_headers;             /* may be NULL */
    const char *etag, *last_modified; /* either makes it conditional */
    const atomic_bool *cancelled;
};

struct http_reply {
    GBytes *body; /* whole and decompressed; NULL for "not modified" */
    char *etag, *last_modified;
    /* After a failure. */
    usec retry_after;
    bool is_unreachable; /* no connection was made */
};

/* Finish the reply even if this fails. */
bool http_get(const struct fetch_request *request, struct http_reply *reply, GError **error);
void http_reply_finish(struct http_reply *reply);
