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
    char *model;        /* the id of the one that was found, or NULL */
    bool used_model;
    bool model_failed; /* the fault is the model's or the runtime's, and not the picture's */
};

struct depth_request {
    const char *path;  /* NULL to only try the model */
    const char *cache; /* may be NULL */
    /* The id of a model that is known to fail, or NULL. That one fails again with no error set. */
    const char *bad_model;
};

/* `worker` is a new one. */
bool depth_map_make(struct depth_map *map, struct worker *worker, struct worker *estimator,
                    const struct depth_request *request, GError **error);
void depth_map_finish(struct depth_map *map);
