#include "stage/prepare_job.h"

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
    g_free(job->path);
    g_free(job);
}

void prepare_job_run(struct prepare_job *job) {
    struct depth_map *map = &job->map;
    if (job->probes) {
        g_autofree char *model = estimator_find_model(job->estimator, NULL, &job->error);
        map->model_failed = map->model_is_missing = !model;
    }
    if (job->error || (!map->png && !depth_map_make(map, job->worker, job->estimator, job->path,
                                                    job->cache, &job->error)))
        return;
    if (!map->png || !map->name)
        return;
    g_autofree char *path = g_build_filename(job->cache, DEPTH_CACHE_FOLDER, map->name, NULL);
    job->stored = cache_store(path, map->png, job->is_wanted, &job->cancelled, &job->cache_error);
}

void prepare_job_cancel(struct prepare_job *job) {
    job->cancelled = true;
    worker_cancel(job->worker);
    worker_cancel(job->estimator);
}
