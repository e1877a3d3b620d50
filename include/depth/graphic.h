/* Tells posters, screenshots and text from photographs. Depth would only bend them. */
#pragma once

#include "base/image.h"

/* `picture` is up to about 2,000 pixels across. One that a camera has signed needs more evidence.
 */
bool picture_is_graphic(const struct image *picture, bool is_from_camera);
