/* A `qr` overlay. */
#pragma once

#include "media/worker/artwork.h"

artwork_maker qr_make;
