/* Clips, through FFmpeg. It is a module. */
#pragma once

#include "media/worker/source.h"

/* To read every frame: draw the current one, which lasts from `start` to `end`, then go_to(`end`)
 * without hurry, while that is before `length`. source_draw gives it at any size, deinterlaced,
 * upright and in sRGB. The source's `video` has the clip's facts. */
source_opener video_open;
