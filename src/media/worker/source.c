/* Tells a file's kind by its content, and hands it to the right opener. */
#include "media/worker/source.h"

#include "media/worker/canvas.h"
#include "media/worker/request_files.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD_SIZE 256

static bool is_one_of(const char *four, const char *words) {
    for (; *words; words += 4) {
        if (memcmp(four, words, 4) == 0)
            return true;
    }
    return false;
}

static bool is_video(const char *head) {
    if (memcmp(head + 4, "ftyp", 4) == 0)
        return !is_one_of(head + 8, "heicheixheimheishevchevxmif1msf1avifavis");
    return is_one_of(head, "\x1a\x45\xdf\xa3") || is_one_of(head + 4, "moovmdatwidefreeskip");
}

/* Compressed, in UTF-16, or a tag after any byte-order mark and spaces. */
static bool is_svg(const char *head) {
    return g_str_has_prefix(head, "\x1f\x8b") || g_str_has_prefix(head, "\xff\xfe<") ||
           memcmp(head, "\xfe\xff\0<", 4) == 0 || head[strspn(head, "\xef\xbb\xbf \t\r\n")] == '<';
}

bool source_detect_svg(int fd, bool *svg) {
    char head[HEAD_SIZE + 1] = "";
    if (pread(fd, head, HEAD_SIZE, 0) < 0)
        return false;
    *svg = is_svg(head);
    return true;
}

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
    char head[HEAD_SIZE + 1] = "";
    struct stat status;
    if (fstat(fd, &status) < 0 || (S_ISREG(status.st_mode) && pread(fd, head, HEAD_SIZE, 0) < 0))
        return refuse_as(error, error_kind_of_errno(errno), "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return refuse(error,
                      S_ISDIR(status.st_mode) ? "a folder, not a file" : "not a regular file");
    if (status.st_size == 0)
        return refuse(error, "the file is empty");
    if (!is_video(head) && status.st_size > (off_t)SOURCE_MAX_BYTES)
        return refuse(error, "a picture's file may be at most 1 GiB");
    *opener = is_svg(head) ? svg_open : load_opener(is_video(head) ? "video" : "raster", error);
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

void source_destroy(struct source *source) {
    if (!source)
        return;
    source->kind->finish(source);
    g_free(source->live_text);
    g_free(source);
}

bool source_draw(struct source *source, struct scaling scaling, int rotation, struct image *out,
                 GError **error) {
    struct view stored = {scaling.width, scaling.height, {0}, (360 - source->rotation) % 360};
    struct rect whole = view_turn(&stored, view_canvas(&stored));
    scaling = (struct scaling){whole.width, whole.height, view_turn(&stored, scaling.crop)};
    rotation = (rotation + source->rotation) % 360;
    if (rotation == 0)
        return source->kind->draw(source, scaling, out, error);
    /* Kept, since a clip needs one of the same size for every frame. */
    static struct image unturned;
    if (unturned.width != scaling.crop.width || unturned.height != scaling.crop.height)
        image_finish(&unturned);
    bool drawn = (unturned.pixels ||
                  canvas_create(&unturned, scaling.crop.width, scaling.crop.height, 4, 0, error)) &&
                 source->kind->draw(source, scaling, &unturned, error);
    if (drawn)
        canvas_turn(&unturned, out, rotation);
    if (source->motion == MOTION_STILL)
        image_finish(&unturned);
    return drawn;
}

void source_warn(const struct load_context *context, const char *format, ...) {
    if (!context->warnings)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(context->warnings, warning, g_str_equal, NULL))
        g_ptr_array_add(context->warnings, g_steal_pointer(&warning));
}
