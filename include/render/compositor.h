/* Draws one output's frames, and remembers them so as to redraw only what has changed. */
#pragma once

#include "render/renderer.h"

struct compositor;

struct compositor *compositor_create(struct renderer *renderer);
void compositor_destroy(struct compositor *compositor);

/* `frame` has the size of the turned tile. Returns the bounds, within the frame, of what differs
 * from the frame before. If they are empty, nothing was written and the call does not count toward
 * ages. A frame of age 0 is always drawn whole. */
struct rect compositor_draw(struct compositor *compositor, const struct scene *scene,
                            const struct frame *frame);
