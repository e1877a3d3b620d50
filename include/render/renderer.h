/* The kernels and threads, which all compositors share. Used from one thread. */
#pragma once

#include "base/frame.h"
#include "render/scene.h"

struct renderer;

/* `threads` 0 and `cpu` NULL take what is detected. NULL if `cpu` ("scalar", "sse2", "avx2" or
 * "neon") is not one that this processor and build can run. */
struct renderer *renderer_create(int threads, const char *cpu);
void renderer_destroy(struct renderer *renderer);

/* Paints `damage` into a frame that covers `area`. Both are in turned coordinates. */
void renderer_paint(struct renderer *renderer, const struct scene *scene, const struct frame *frame,
                    struct rect area, const struct pixman_region32 *damage);

/* Draws `region` (viewer coordinates) of the scene into a new still, which can stand as the old
 * slide of a transition or be saved. Its `colour` covers exactly the turned region. */
bool renderer_freeze(struct renderer *renderer, const struct scene *scene, struct rect region,
                     struct picture *still);
