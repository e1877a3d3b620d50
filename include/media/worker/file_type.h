/* Which of the worker's readers a file is for. */
#pragma once

#include "base/file_format.h"

/* What cannot play counts as a raster picture. */
enum file_type { FILE_RASTER, FILE_SVG, FILE_VIDEO };

enum file_type file_type_of(enum file_format format);
/* Leaves errno set when it fails. */
bool file_type_detect(int fd, enum file_type *type);
