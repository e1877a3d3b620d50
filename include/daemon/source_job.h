/* One reading of a source's file, on a thread. */
#pragma once

#include "media/worker.h"
#include "show/source_spec.h"

struct source_job {
    char *path;
    struct data_options options; /* whose strings it owns */
    char *kept_path;             /* of the last good content, to fall back on; may be NULL */
    struct worker *worker;

    bool has_run;
    struct dataset *dataset;
    GError *error; /* with a dataset, that is the kept one */
};

void source_job_init(struct source_job *job, const struct source_spec *spec, const char *path,
                     const char *kept_path);
/* Blocks. */
void source_job_run(struct source_job *job);
void source_job_finish(struct source_job *job);
