/* What the prepare queue knows of the clips that loads have found heavy: which copies are wanted,
 * which are ready, and which could not be made. One copy is made at a time, the shortest first. */
#pragma once

#include "show/show_files.h"
#include "stage/copy_job.h"
#include "stage/loaded_slide.h"
#include "stage/problem.h"

struct clip_copies;

struct copies_options {
    const char *cache; /* interned */
    /* There may be a job to start. With `has_news`, loads will find something new. */
    void (*changed)(void *data, bool has_news);
    stage_problem_handler *problem;
    void *data;
};

struct clip_copies *clip_copies_create(const struct copies_options *options);
/* No job may be running. */
void clip_copies_destroy(struct clip_copies *copies);
void clip_copies_set_files(struct clip_copies *copies, const struct show_files *files);
/* Tries what has failed at once, and checks the copies that were ready. */
void clip_copies_retry(struct clip_copies *copies);

/* For the stages. `user` tells apart the zones and screens that play a slide. */

/* Adds to the key's `prepared`. */
void clip_copies_look(const struct clip_copies *copies, struct load_key *key);
void clip_copies_note_load(struct clip_copies *copies, const void *user,
                           const struct loaded_slide *loaded);
/* The copy for this key has broken off. */
void clip_copies_doubt(struct clip_copies *copies, const struct load_key *key);
void clip_copies_forget_user(struct clip_copies *copies, const void *user);

/* For the queue. */

/* When there is a step to run; USEC_NEVER if there is none. */
usec clip_copies_next_step(const struct clip_copies *copies, usec now);
/* NULL if no step is due. The job is borrowed until clip_copies_end_step. */
struct copy_job *clip_copies_begin_step(struct clip_copies *copies, usec now);
/* Returns whether loads will now find something new. */
bool clip_copies_end_step(struct clip_copies *copies, usec now);
/* The names of the copies that the show plays. The caller frees them. */
char **clip_copies_list_names(const struct clip_copies *copies);

struct prepare_progress clip_copies_progress(const struct clip_copies *copies);
/* Adds to an array of struct stage_problem. */
void clip_copies_list_problems(const struct clip_copies *copies, GArray *problems);
