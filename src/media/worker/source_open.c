#include "media/worker/source_open.h"

#include "media/worker/file_type.h"
#include "media/worker/module.h"
#include "media/worker/request_files.h"
#include "media/worker/svg.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool choose_opener(int fd, source_opener **opener, GError **error) {
    enum file_type type = FILE_RASTER;
    struct stat status;
    if (fstat(fd, &status) < 0 || (S_ISREG(status.st_mode) && !file_type_detect(fd, &type)))
        return refuse_as(error, error_kind_of_errno(errno), "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return refuse(error,
                      S_ISDIR(status.st_mode) ? "a folder, not a file" : "not a regular file");
    if (status.st_size == 0)
        return refuse(error, "the file is empty");
    if (type != FILE_VIDEO && status.st_size > (off_t)SOURCE_MAX_BYTES)
        return refuse(error, "a picture's file may be at most 1 GiB");
    *opener = type == FILE_SVG     ? svg_open
              : type == FILE_VIDEO ? module_load("video", "video_open", error)
                                   : module_load("raster", "raster_open", error);
    return *opener != NULL;
}

struct source *source_open(const struct source_request *request, GError **error) {
    int fd = request_files_take(request->path);
    if (fd < 0) {
        g_set_error(error, SWELTER_ERROR, error_kind_of_errno(errno), "%s", g_strerror(errno));
        return NULL;
    }
    source_opener *opener = NULL;
    struct source *source = choose_opener(fd, &opener, error) ? opener(fd, request, error) : NULL;
    close(fd);
    return source;
}
