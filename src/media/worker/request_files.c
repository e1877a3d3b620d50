#include "media/worker/request_files.h"

#include "media/worker/file_type.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct request_file {
    const char *path; /* NULL once it is taken */
    int fd;
    int failure;
    bool is_regular;
    char *folder; /* of an SVG */
    /* Held until the request ends. Some file systems, such as 9p, would otherwise give the folder a
     * new inode, which Landlock's rule is not on. */
    int folder_fd;
    bool is_listable;
};

static struct request_file files[1 + MAP_KIND_COUNT];
static size_t count;

static int open_folder(const char *path, int flags) {
    return open(path, flags | O_DIRECTORY | O_CLOEXEC);
}

/* Returns an errno value. */
static int open_file(struct request_file *file) {
    struct stat status;
    enum file_type type = FILE_RASTER;
    file->fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file->fd < 0 || fstat(file->fd, &status) < 0)
        return errno;
    file->is_regular = S_ISREG(status.st_mode);
    if (file->is_regular && !file_type_detect(file->fd, &type))
        return errno;
    if (type != FILE_SVG)
        return 0;
    /* As librsvg finds it: the folder of the name, even if the name is a link to elsewhere. */
    g_autofree char *name = g_canonicalize_filename(file->path, NULL);
    file->folder = g_path_get_dirname(name);
    file->folder_fd = open_folder(file->folder, O_RDONLY);
    file->is_listable = file->folder_fd >= 0;
    if (!file->is_listable && errno == EACCES)
        file->folder_fd = open_folder(file->folder, O_PATH);
    return file->folder_fd < 0 && errno != ENOENT ? errno : 0;
}

static void add(const char *path) {
    if (!path)
        return;
    struct request_file *file = &files[count++];
    *file = (struct request_file){.path = path, .fd = -1, .folder_fd = -1};
    file->failure = open_file(file);
}

void request_files_open(const struct worker_request *request) {
    enum request_kind kind = request->kind;
    bool has_maps = kind == REQUEST_PICTURE || kind == REQUEST_CLIP;
    if (has_maps || kind == REQUEST_PAGES ||
        (kind == REQUEST_SPRITE && overlay_has_file(&request->overlay)))
        add(request->picture.path);
    bool colour_only = kind == REQUEST_CLIP || request->picture.colour_only;
    for (int map = 0; has_maps && map < MAP_KIND_COUNT; map++) {
        if (map == MAP_OCCLUSION || !colour_only)
            add(request->maps[map].path);
    }
}

void request_files_close(void) {
    for (; count > 0; count--) {
        struct request_file *file = &files[count - 1];
        if (file->fd >= 0)
            close(file->fd);
        if (file->folder_fd >= 0)
            close(file->folder_fd);
        g_free(file->folder);
    }
}

GArray *request_files_list(void) {
    GArray *list = g_array_new(FALSE, FALSE, sizeof(int));
    for (size_t i = 0; i < count; i++) {
        if (files[i].is_regular)
            g_array_append_val(list, files[i].fd);
        if (files[i].folder_fd >= 0)
            g_array_append_val(list, files[i].folder_fd);
    }
    return list;
}

bool request_files_were_denied(void) {
    for (size_t i = 0; i < count; i++) {
        if (files[i].failure == EACCES || (files[i].folder_fd >= 0 && !files[i].is_listable))
            return true;
    }
    return false;
}

bool request_files_lost_folder(void) {
    for (size_t i = 0; i < count; i++) {
        if (!files[i].is_listable)
            continue;
        int fd = open_folder(files[i].folder, O_RDONLY);
        if (fd >= 0)
            close(fd);
        else if (errno == EACCES)
            return true;
    }
    return false;
}

int request_files_take(const char *path) {
    for (size_t i = 0; i < count; i++) {
        struct request_file *file = &files[i];
        if (g_strcmp0(file->path, path) != 0)
            continue;
        errno = file->failure;
        if (file->failure)
            return -1;
        file->path = NULL;
        return g_steal_fd(&file->fd);
    }
    errno = EINVAL;
    return -1;
}
