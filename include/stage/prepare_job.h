/* One depth map on its way into the cache, and what that shares with stage/copy_job.h. */
#pragma once

#include "disk/cache.h"
#include "media/depth_map.h"
#include "stage/problem.h"

/* Copies, and maps made ahead, push out only the maps that no show seems to use any more. */
#define PREPARE_UNUSED_AFTER_SECONDS (3 * 86400)

struct prepare_progress {
    size_t total, ready, failed;
    const char *file; /* that is being worked on, or NULL */
    double share;     /* of that file, if it is a clip */
};

/* As in struct cache_rules. */
extern const char *const prepare_job_folders[];
/* Labels the worker, and fails if too many like it are stuck on that storage. */
void prepare_job_claim_storage(struct worker *worker, uint64_t storage, GError **error);
struct stage_problem prepare_job_problem(const char *file, const struct failure *failure);

struct prepare_job {
    char *path; /* NULL to only try the model */
    const char *cache;
    bool is_wanted;  /* a screen needs it now, so it may push others out of the cache */
    char *bad_model; /* as in struct depth_request */
    char **kept;     /* as in struct cache_rules */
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
