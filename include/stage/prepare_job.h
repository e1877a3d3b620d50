/* One file on its way into the cache of prepared files. */
#pragma once

#include "disk/cache.h"
#include "media/depth_map.h"

struct prepare_job {
    char *path; /* NULL to only try the model */
    const char *cache;
    bool is_wanted;  /* a screen needs it now, so it may push others out of the cache */
    char *bad_model; /* as in struct depth_request */
    struct worker *worker, *estimator; /* the second is borrowed */
    atomic_bool cancelled;

    struct depth_map map; /* if it starts with a PNG, that is only stored */
    bool has_run;
    GError *error, *cache_error;
};

struct prepare_job *prepare_job_create(const char *path, const char *cache,
                                       struct worker *estimator, enum worker_pace pace);
void prepare_job_destroy(struct prepare_job *job);
/* Blocks; any thread. */
void prepare_job_run(struct prepare_job *job);
/* From any thread. */
void prepare_job_cancel(struct prepare_job *job);
