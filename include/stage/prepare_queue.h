/* The one queue for slow work that no slide waits for: it makes depth maps and lighter copies of
 * clips, one job at a time, into the cache. A map that a screen has asked for comes first. Then the
 * steps of a copy share the time with the maps for the rest of the show, which are made as long as
 * the cache has room. A load finds its map or its copy in the cache by itself. */
#pragma once

#include "show/show_files.h"
#include "stage/clip_copies.h"
#include "stage/tasks.h"

struct prepare_queue;

struct prepare_options {
    const char *cache;
    /* NULL for a queue that works only inside prepare_queue_wait, and not at idle priority. */
    struct tasks *tasks;
    /* A job has ended, so prepare_queue_update has work. With `has_news`, so have the stages. */
    void (*changed)(void *data, bool has_news);
    stage_problem_handler *problem; /* once for each new problem */
    void *data;
};

struct prepare_queue *prepare_queue_create(const struct prepare_options *options);
/* Does not wait for its job. NULL is allowed. */
void prepare_queue_destroy(struct prepare_queue *queue);

void prepare_queue_set_files(struct prepare_queue *queue, struct show_files *files);
/* Starts the next job, if it is time. Returns when to call it again. */
usec prepare_queue_update(struct prepare_queue *queue, usec now);
/* Tries everything that has failed at once, and checks the maps that were ready. */
void prepare_queue_retry(struct prepare_queue *queue);

/* What a load of `entry` is to be given. It is borrowed. */
struct prepared prepare_queue_look(const struct prepare_queue *queue, const struct entry *entry);
/* A load of this key has found no map. */
void prepare_queue_want(struct prepare_queue *queue, const struct load_key *key);
/* Blocks until the entry's map is made, or has failed. */
void prepare_queue_wait(struct prepare_queue *queue, const struct entry *entry);

/* NULL for a queue with no `tasks`, whose stages play every clip as it is. */
struct clip_copies *prepare_queue_copies(const struct prepare_queue *queue);

/* Of the maps. */
struct prepare_progress prepare_queue_progress(const struct prepare_queue *queue);
/* Adds to an array of struct stage_problem. */
void prepare_queue_list_problems(const struct prepare_queue *queue, GArray *problems);
