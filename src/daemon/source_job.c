#include "daemon/source_job.h"

#include "media/load.h"

void source_job_init(struct source_job *job, const struct source_spec *spec, const char *path,
                     const char *kept_path) {
    *job = (struct source_job){.path = g_strdup(path),
                               .options = source_spec_options(spec, clock_wall()),
                               .kept_path = g_strdup(kept_path),
                               .worker = worker_create()};
    job->options.name = g_strdup(job->options.name);
    job->options.encoding = g_strdup(job->options.encoding);
}

void source_job_run(struct source_job *job) {
    job->has_run = true;
    job->dataset = load_dataset(job->worker, job->path, &job->options, &job->error);
    if (!job->dataset && job->kept_path)
        job->dataset = load_dataset(job->worker, job->kept_path,
                                    &(struct data_options){.is_parsed = true}, NULL);
}

void source_job_finish(struct source_job *job) {
    worker_destroy(job->worker);
    dataset_unref(job->dataset);
    g_clear_error(&job->error);
    g_free((char *)job->options.name);
    g_free((char *)job->options.encoding);
    g_free(job->kept_path);
    g_free(job->path);
}
