/* Tells a file's type by its first bytes alone. */
#pragma once

#include <stdbool.h>

/* Whatever is not known counts as a raster picture, which libvips then names or refuses. */
enum file_type { FILE_RASTER, FILE_SVG, FILE_VIDEO };

/* Leaves errno set when it fails. */
bool file_type_detect(int fd, enum file_type *type);
