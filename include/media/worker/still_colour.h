/* The colours of a still that libvips's thumbnail call would get wrong by itself. */
#pragma once

#include "media/worker/still.h"

/* `image` is from `still`, and will be made `shrink` times smaller. The result has the profile that
 * is still to be applied to it, or none if it is sRGB. NULL leaves libvips's error set. */
VipsImage *still_colour_prepare(const struct still *still, VipsImage *image, double shrink);
