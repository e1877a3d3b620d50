#pragma once

#include "base/frame.h"

/* Stores `count` pixels of 0x??RRGGBB at (x, y) in the frame's own format. */
void frame_store(const struct frame *frame, int x, int y, const uint32_t *pixels, int count);
