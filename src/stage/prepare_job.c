#include "stage/prepare_job.h"

#include "base/random.h"
#include "media/clip_copy.h"

#define MAX_STUCK_JOBS 2

const char *const prepare_job_folders[] = {DEPTH_CACHE_FOLDER, COPY_CACHE_FOLDER, NULL};

void prepare_job_claim_storage(struct worker *worker, uint64_t storage, GError **error) {
    /* Counted apart from the loads, which must not be held back by one that is merely idle. */
    uint64_t apart = random_mix(storage, 3);
    worker_set_label(worker, (struct process_label){.storage = apart});
    if (process_count_stuck(apart) >= MAX_STUCK_JOBS)
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, NOT_ANSWERING);
}

struct stage_problem prepare_job_problem(const char *file, const struct failure *failure) {
    return (struct stage_problem){
        .file = file, .message = failure->message, .kind = failure->kind, .in_folder = true};
}

struct prepare_job *prepare_job_create(const char *path, const char *cache,
                                       struct worker *estimator, enum worker_pace pace) {
    struct prepare_job *job = g_new0(struct prepare_job, 1);
    job->path = g_strdup(path);
    job->cache = cache;
    job->worker = worker_create_preparer(pace);
    job->estimator = estimator;
    return job;
}

void prepare_job_destroy(struct prepare_job *job) {
    worker_destroy(job->worker);
    depth_map_finish(&job->map);
    g_clear_error(&job->error);
    g_clear_error(&job->cache_error);
    g_strfreev(job->kept);
    g_free(job->path);
    g_free(job->bad_model);
    g_free(job);
}

void prepare_job_run(struct prepare_job *job) {
    struct depth_map *map = &job->map;
    struct depth_request request = {job->path, job->cache, job->bad_model};
    job->has_run = true;
    if (job->error ||
        (!map->png && !depth_map_make(map, job->worker, job->estimator, &request, &job->error)) ||
        !map->png)
        return;
    if (!map->name) {
        g_set_error(&job->error, SWELTER_ERROR, ERROR_PASSING, "it could not be read to its end");
        return;
    }
    g_autofree char *path = g_build_filename(job->cache, DEPTH_CACHE_FOLDER, map->name, NULL);
    struct cache_rules rules = {.folders = prepare_job_folders,
                                .min_age = job->is_wanted ? 0 : PREPARE_UNUSED_AFTER_SECONDS,
                                .kept = (const char *const *)job->kept};
    cache_store(path, map->png, &rules, &job->cancelled, &job->cache_error);
}

void prepare_job_cancel(struct prepare_job *job) {
    job->cancelled = true;
    worker_cancel(job->worker);
    worker_cancel(job->estimator);
}
