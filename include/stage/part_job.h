/* One part of a loaded slide on its way to being drawn again. */
#pragma once

#include "stage/loaded_slide.h"

struct part_job {
    struct loaded_slide *loaded; /* which part_job_draw never reads */
    size_t index;                /* as for loaded_slide_part */
    bool is_picture;
    struct load_key key;
    struct process_label label;
    int page; /* of a table */
    usec now;
    struct placeholder_values values; /* of its own scope, slide and photo */
    char *slide;
    struct photo photo;
    char *known_text;

    struct picture picture;
    struct sprite sprite;
    int page_count;
    char *live_text;
    GError *error;
};

struct part_job *part_job_create(struct loaded_slide *loaded, size_t index, int page,
                                 const struct placeholder_values *values, usec now);
void part_job_destroy(void *data);

/* Blocks; any thread. */
void part_job_draw(struct part_job *job, struct worker *worker);

/* Puts what was drawn into the loaded slide, or else notes the failure there. */
void part_job_install(struct part_job *job, usec now);
/* The part keeps its old pixels. */
void part_job_fail(struct part_job *job, enum error_kind kind, const char *why, usec now);

/* Draws the pages that its tables have on at `now`, there and then. Blocks. */
void part_job_catch_up_pages(struct loaded_slide *loaded, const struct placeholder_values *values,
                             usec now, struct worker *worker);
