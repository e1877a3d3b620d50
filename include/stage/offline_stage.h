/* A stage on a clock of its own that starts at 0 and waits for every load, so that a frame depends
 * only on the time asked for. */
#pragma once

#include "stage/stage.h"

struct offline_plan {
    struct stage_setup setup;
    struct renderer *renderer;
    struct scope *scope;
    const char *cache;       /* NULL: the default */
    const char *first_slide; /* NULL: the show's own */
    const char *first_zone;  /* that has it; NULL for the main playlist */
    usec first_frame;        /* since the start of the show, or of `first_slide` */
    usec clock;              /* the wall-clock time of the first frame */
    bool clock_given;        /* if not, a synchronised show is moved to the start of its loop */
    stage_problem_handler *problem;
    void *data;
};

struct offline_stage;

/* NULL, with errno set, on failure. */
struct offline_stage *offline_stage_create(const struct offline_plan *plan);
void offline_stage_destroy(struct offline_stage *offline);

/* One pass through the slides that are scheduled at the first frame, in the playlist where that
 * takes longest. It opens their files. */
usec offline_stage_loop_length(struct offline_stage *offline);

/* The scene `elapsed` after the first frame. Times must not go back. */
void offline_stage_scene(struct offline_stage *offline, usec elapsed, struct scene *scene);
