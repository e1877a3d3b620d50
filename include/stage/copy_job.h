/* The lighter copy of one clip, on its way into the cache or being checked there. */
#pragma once

#include "media/clip_copy.h"
#include "stage/load_key.h"
#include "stage/prepare_job.h"

struct copy_job {
    struct load_key key;
    char **kept; /* as in struct cache_rules */
    struct worker *worker;
    struct cache_writer writer;
    uint64_t size; /* written so far */
    atomic_bool cancelled;

    bool has_run;
    char *name;
    enum copy_step step;
    double share;
    GError *error;
    bool is_final; /* a lasting `error` would surely come again */
    bool is_in_log;
};

struct copy_job *copy_job_create(const struct load_key *key);
/* NULL is allowed. */
void copy_job_destroy(struct copy_job *job);
/* One step. Blocks; any thread. */
void copy_job_run(struct copy_job *job);
/* From any thread. */
void copy_job_cancel(struct copy_job *job);
