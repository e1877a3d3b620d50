#include "stage/prepare_job.h"

/* Work ahead pushes out only the maps that no show seems to use any more. */
#define UNUSED_AFTER_SECONDS (3 * 86400)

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
    cache_store(path, map->png, job->is_wanted ? 0 : UNUSED_AFTER_SECONDS, &job->cancelled,
                &job->cache_error);
}

void prepare_job_cancel(struct prepare_job *job) {
    job->cancelled = true;
    worker_cancel(job->worker);
    worker_cancel(job->estimator);
}
