#pragma once

#include "base/frame.h"
#include "render/scene.h"

/* The kernels and threads, which all compositors share. Used from one thread. */
struct renderer;

/* `threads` 0 and `cpu` NULL take what is detected. NULL if `cpu` ("scalar", "sse2", "avx2" or
 * "neon") is not one that this processor and build can run. */
struct renderer *renderer_create(int threads, const char *cpu);
void renderer_destroy(struct renderer *renderer);
const char *renderer_cpu(const struct renderer *renderer);
int renderer_threads(const struct renderer *renderer);

/* Draws one output's frames, and remembers them so as to redraw only what has changed. */
struct compositor;

struct compositor *compositor_create(struct renderer *renderer);
void compositor_destroy(struct compositor *compositor);

/* `frame` has the size of the turned tile. Returns the bounds, within the frame, of what differs
 * from the frame before. If they are empty, nothing was written and the call does not count toward
 * ages. A frame of age 0 is always drawn whole. */
struct rect compositor_draw(struct compositor *compositor, const struct scene *scene,
                            const struct frame *frame);

/* Draws `region` (viewer coordinates) of the scene into a new still, which can stand as the old
 * slide of a transition or be saved. Its `colour` covers exactly the turned region. */
bool renderer_freeze(struct renderer *renderer, const struct scene *scene, struct rect region,
                     struct picture *still);
