/* Raster pictures and PDFs, through libvips. It is a module. */
#pragma once

#include "media/worker/source.h"

source_opener raster_open;
