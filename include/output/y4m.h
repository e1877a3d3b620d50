/* YUV4MPEG2, which mpv and ffmpeg read from a pipe. */
#pragma once

#include "base/frame.h"

#include <stdbool.h>

struct y4m;

/* A write to a non-blocking `fd` gives up once `interrupt`, which may be -1, is readable. */
struct y4m *y4m_create(int fd, int interrupt, int width, int height, double fps);
void y4m_destroy(struct y4m *y4m);
/* Takes PIXEL_XRGB8888 in ordinary memory. */
void y4m_convert(struct y4m *y4m, const struct frame *frame);
/* Writes the frame that was last converted. Blocks; false leaves errno set. */
bool y4m_write(struct y4m *y4m);
