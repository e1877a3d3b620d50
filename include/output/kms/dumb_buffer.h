/* Memory that the processor draws in and a card scans out. */
#pragma once

#include "base/frame.h"
#include "output/kms/properties.h"

struct dumb_buffer {
    uint32_t handle, framebuffer;
    uint64_t size;
    struct frame frame;
};

/* In the best format that `plane`, which may be NULL, takes. False leaves errno set, and the buffer
 * must be finished even then. */
bool dumb_buffer_init(struct dumb_buffer *buffer, int fd, const drmModePlane *plane,
                      const drmModeModeInfo *mode);
/* It can block. One that is all zero is allowed. */
void dumb_buffer_finish(const struct dumb_buffer *buffer, int fd);
