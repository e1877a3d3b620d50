#include "media/worker/file_type.h"

enum file_type file_type_of(enum file_format format) {
    if (format == FORMAT_SVG || format == FORMAT_SVGZ)
        return FILE_SVG;
    return file_format_is_clip(format) ? FILE_VIDEO : FILE_RASTER;
}

bool file_type_detect(int fd, enum file_type *type) {
    enum file_format format = FORMAT_UNKNOWN;
    if (!file_format_detect(fd, &format))
        return false;
    *type = file_type_of(format);
    return true;
}
