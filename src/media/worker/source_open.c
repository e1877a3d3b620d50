#include "media/worker/source_open.h"

#include "base/file_format.h"
#include "media/worker/module.h"
#include "media/worker/request_files.h"
#include "media/worker/svg.h"

#include <errno.h>
#include <gio/gio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without FFmpeg, an animated picture still has its first frame to show. */
static source_opener *find_animation_opener(const struct source_request *request, GError **error) {
    g_autoptr(GError) absence = NULL;
    source_opener *opener = request->is_data ? NULL : module_load("video", "video_open", &absence);
    if (opener)
        return opener;
    if (error_kind_of(absence) != ERROR_LASTING) {
        g_propagate_error(error, g_steal_pointer(&absence));
        return NULL;
    }
    if (absence)
        source_warn(request->context, "only its first frame is shown; install swelter-video");
    return module_load("raster", "raster_open", error);
}

/* Of a file in gzip. One that cannot be unpacked is left for the SVG reader to explain. */
static bool packs_other_than_markup(int fd) {
    char packed[4096], start[64] = "";
    ssize_t size = pread(fd, packed, sizeof packed, 0);
    gsize taken = 0, given = 0;
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_converter_convert(G_CONVERTER(gzip), packed, (gsize)MAX(size, 0), start, sizeof start - 1,
                        G_CONVERTER_NO_FLAGS, &taken, &given, NULL);
    char first = start[strspn(start, "\xef\xbb\xbf\xfe\xff \t\r\n")];
    return first != '<' && first != '\0';
}

static bool choose_opener(int fd, const struct source_request *request, source_opener **opener,
                          GError **error) {
    enum file_format format = FORMAT_UNKNOWN;
    struct stat status;
    if (fstat(fd, &status) < 0 || (S_ISREG(status.st_mode) && !file_format_detect(fd, &format)))
        return refuse_as(error, error_kind_of_errno(errno), "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return refuse(error,
                      S_ISDIR(status.st_mode) ? "a folder, not a file" : "not a regular file");
    if (format == FORMAT_SVGZ && packs_other_than_markup(fd))
        format = FORMAT_ARCHIVE;
    if (file_format_refusal(format))
        return refuse(error, "%s", file_format_refusal(format));
    enum file_type type = file_type_of(format);
    if (type != FILE_VIDEO && status.st_size > (off_t)SOURCE_MAX_BYTES)
        return refuse(error, "a picture's file may be at most 1 GiB");
    if (format == FORMAT_ANIMATED_PNG || format == FORMAT_ANIMATED_AVIF)
        *opener = find_animation_opener(request, error);
    else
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
    struct source *source =
        choose_opener(fd, request, &opener, error) ? opener(fd, request, error) : NULL;
    close(fd);
    return source;
}
