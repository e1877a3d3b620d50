/* A `text` overlay. */
#pragma once

#include "media/worker/artwork.h"

artwork_maker lettering_make;
