/* Writes a frame to standard output at every tick, changed or not, and never holds up the caller.
 */
#pragma once

#include "output/output.h"

struct pipe;

struct pipe *pipe_create(struct mode mode, GError **error);
/* No frame is the dark screen. */
void pipe_update(struct pipe *pipe, const struct frame *frame, struct rect damage);
void pipe_destroy(struct pipe *pipe);
