/* SVG through librsvg, after its placeholders have been filled in. */
#pragma once

#include "media/worker/source.h"

source_opener svg_open;
