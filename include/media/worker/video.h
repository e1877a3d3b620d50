/* Clips, through FFmpeg. It is a module. */
#pragma once

#include "media/worker/source.h"

source_opener video_open;
