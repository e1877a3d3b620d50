/* Makes or checks the lighter copy of a clip, in steps of about a second, between which other work
 * can have its turn. Calls with a worker block. */
#pragma once

#include "media/request.h"
#include "media/worker.h"

/* The folder within the cache. Its number is the version of what it holds. */
#define COPY_CACHE_FOLDER "clips-1"
#define COPY_SUFFIX ".mp4"

/* The same for all requests that one copy of a file can serve. */
uint64_t clip_copy_shape(const struct picture_request *request);

struct copy_piece {
    enum copy_step step;
    double share;  /* of the work that is done */
    GBytes *bytes; /* may be NULL. With COPY_WRITTEN they replace the file's first bytes. */
};

/* `worker` is a new one. It checks the copy that the cache has, or else makes one within
 * `room` bytes, and fails at once if it might not fit. Gives the copy's name, which the caller
 * frees. */
char *clip_copy_begin(struct worker *worker, const struct picture_request *request, uint64_t room,
                      GError **error);
bool clip_copy_continue(struct worker *worker, struct copy_piece *piece, GError **error);
