#include "media/worker/source_open.h"

#include "media/worker/file_type.h"
#include "media/worker/request_files.h"
#include "media/worker/svg.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* libvips and FFmpeg take longer to start than an alert may, so they are in modules that are loaded
 * only for a file that needs them. */
static source_opener *load_opener(const char *name, GError **error) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    /* The modules now installed may be of another version. The next worker will know. */
    if (self && g_str_has_suffix(self, " (deleted)")) {
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "the decoder has just been replaced");
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(self ? self : "/");
    g_autofree char *path = g_strdup_printf("%s/%s.so", folder, name);
    g_autofree char *symbol = g_strconcat(name, "_open", NULL);
    void *module = dlopen(path, RTLD_LAZY);
    source_opener *opener = module ? dlsym(module, symbol) : NULL;
    if (!opener && g_str_equal(name, "video") && access(path, F_OK) < 0)
        g_set_error(error, SWELTER_ERROR, 0,
                    "a video, and video support is not installed (the swelter-video package, or a "
                    "build with FFmpeg)");
    else if (!opener)
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "%s", dlerror());
    return opener;
}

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
    *opener =
        type == FILE_SVG ? svg_open : load_opener(type == FILE_VIDEO ? "video" : "raster", error);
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
