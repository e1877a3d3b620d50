/* Makes a picture's depth map, as a grey PNG. A worker decodes the picture, swelter-depth runs the
 * model on it, and the worker snaps the estimate to its edges. Every call blocks. */
#pragma once

#include "media/request.h"
#include "media/worker.h"

/* The folder within the cache. Its number is the version of what it holds. */
#define DEPTH_CACHE_FOLDER "depth-1"

/* The process that runs the model. It holds the model in memory until it is destroyed. */
struct worker *estimator_create(enum worker_pace pace);
/* The id of the model at `path`, or with NULL of the one that is installed. The caller frees it.
 * If the model or its runtime is missing, the error says what to install. */
char *estimator_find_model(struct worker *estimator, const char *path, GError **error);
/* Runs the model that was found on a blank picture. */
bool estimator_test(struct worker *estimator, GError **error);

struct depth_map {
    enum map_step step; /* the last that was reached */
    char *name;         /* in the cache; it follows from the picture's content */
    GBytes *png;        /* with MAP_FLAT and MAP_MADE */
    bool used_model;
    bool model_failed; /* the error is the model's or the runtime's, and not the picture's */
    bool model_is_missing;
};

/* `cache` may be NULL. `worker` is a new one. */
bool depth_map_make(struct depth_map *map, struct worker *worker, struct worker *estimator,
                    const char *path, const char *cache, GError **error);
void depth_map_finish(struct depth_map *map);
