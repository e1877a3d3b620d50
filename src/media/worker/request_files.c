#include "media/worker/request_files.h"

#include "base/file_format.h"
#include "base/path.h"
#include "base/random.h"
#include "media/clip_copy.h"
#include "media/depth_map.h"
#include "media/worker/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The cache drops the files that have not been used for longest, and knows that to within a day. */
#define TOUCH_AFTER_SECONDS 86400
#define SAMPLES 9
#define SAMPLE_SIZE 32768

struct request_file {
    const char *path; /* NULL once it is taken */
    int fd;
    int failure;
    bool is_regular;
    enum file_type type;
    char *folder; /* of an SVG */
    /* Held until the request ends. Some file systems, such as 9p, would otherwise give the folder a
     * new inode, which Landlock's rule is not on. */
    int folder_fd;
    bool is_listable;
};

static struct request_file files[FACTS_MAX_FILES];
static size_t count;
/* The request's clip, for which a copy's name is made only when it is needed. */
static struct {
    int fd;
    off_t size;
    char name_start[17];
} clip = {.fd = -1};
static char *cache_name, *cached_path;

static int open_folder(const char *path, int flags) {
    return open(path, flags | O_DIRECTORY | O_CLOEXEC);
}

/* Returns an errno value. */
static int open_file(struct request_file *file) {
    struct stat status;
    file->fd = path_open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file->fd < 0 || fstat(file->fd, &status) < 0)
        return errno;
    file->is_regular = S_ISREG(status.st_mode);
    if (file->is_regular && !file_type_detect(file->fd, &file->type))
        return errno;
    if (file->type != FILE_SVG)
        return 0;
    /* As librsvg finds it: the folder of the name, even if the name is a link to elsewhere. */
    g_autofree char *found = path_find(file->path);
    g_autofree char *name = g_canonicalize_filename(found, NULL);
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

static char *name_by_content(int fd) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t bytes[65536];
    ssize_t size = 0;
    for (off_t at = 0;
         at <= (off_t)SOURCE_MAX_BYTES && (size = pread(fd, bytes, sizeof bytes, at)) > 0;
         at += size)
        g_checksum_update(checksum, bytes, size);
    return size == 0 ? g_strconcat(g_checksum_get_string(checksum), ".png", NULL) : NULL;
}

/* Of its size and some pieces from its start to its end, since a clip may have gigabytes. */
static char *name_by_sample(int fd) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t bytes[SAMPLE_SIZE];
    off_t last = MAX(0, clip.size - SAMPLE_SIZE);
    g_checksum_update(checksum, (const uint8_t *)clip.name_start, -1);
    for (int i = 0; i < SAMPLES; i++) {
        ssize_t size = pread(fd, bytes, sizeof bytes, last - (last / (SAMPLES - 1) * i));
        if (size < 0)
            return NULL;
        g_checksum_update(checksum, bytes, size);
    }
    return g_strconcat(clip.name_start, g_checksum_get_string(checksum) + strlen(clip.name_start),
                       COPY_SUFFIX, NULL);
}

/* Tells by the size alone, so that an ordinary clip on slow storage is not read all over. */
static bool may_have_copy(const struct picture_request *picture) {
    struct stat status = {0};
    fstat(files->fd, &status);
    clip.fd = fcntl(files->fd, F_DUPFD_CLOEXEC, 0);
    clip.size = status.st_size;
    g_snprintf(clip.name_start, sizeof clip.name_start, "%016" G_GINT64_MODIFIER "x",
               random_mix(clip_copy_shape(picture), (uint64_t)clip.size));
    g_autofree char *path = g_build_filename(picture->cache, COPY_CACHE_FOLDER, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        if (g_str_has_prefix(name, clip.name_start))
            return true;
    }
    return false;
}

/* One that cannot be opened is as good as none. `unsaved` is -1, or stands in for the cache's. */
static void add_cached(const char *cache, const char *folder, int unsaved) {
    g_autofree char *path = g_build_filename(cache, folder, cache_name, NULL);
    int fd = unsaved >= 0 ? dup(unsaved)
             : cache_name ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                          : -1;
    struct stat status;
    if (fd < 0)
        return;
    bool is_regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    if (is_regular && status.st_mtime < time(NULL) - TOUCH_AFTER_SECONDS)
        futimens(fd, NULL);
    cached_path = g_steal_pointer(&path);
    files[count++] = (struct request_file){
        .path = cached_path, .fd = fd, .is_regular = is_regular, .folder_fd = -1};
}

static void add_prepared(const struct worker_request *request, int unsaved_map) {
    const struct picture_request *picture = &request->picture;
    const struct map_spec *depth = &request->maps[MAP_DEPTH];
    if (!picture->cache || !picture->path || count == 0 || files->failure || !files->is_regular)
        return;
    if (files->type == FILE_VIDEO && picture->copy != COPY_NEVER) {
        if (may_have_copy(picture) && picture->copy != COPY_AFRESH && request_files_cache_name())
            add_cached(picture->cache, COPY_CACHE_FOLDER, -1);
    } else if (files->type == FILE_RASTER &&
               (request->kind == REQUEST_MAP_BEGIN ||
                (request->kind == REQUEST_PICTURE && depth->is_auto && !depth->path))) {
        cache_name = name_by_content(files->fd);
        add_cached(picture->cache, DEPTH_CACHE_FOLDER, unsaved_map);
    }
}

const char *request_files_cache_name(void) {
    if (!cache_name && clip.fd >= 0)
        cache_name = name_by_sample(clip.fd);
    return cache_name;
}

const char *request_files_cached(void) {
    return cached_path;
}

void request_files_open(const struct worker_request *request, const struct attachments *received) {
    enum request_kind kind = request->kind;
    bool has_maps = kind == REQUEST_PICTURE || kind == REQUEST_CLIP || kind == REQUEST_COPY_BEGIN;
    if (has_maps || kind == REQUEST_PAGES || kind == REQUEST_DATA || kind == REQUEST_MAP_BEGIN ||
        (kind == REQUEST_SPRITE && overlay_has_file(&request->overlay)))
        add(request->picture.path);
    if (kind == REQUEST_PICTURE)
        add(request->picture.caption);
    if (kind == REQUEST_SPRITE && request->overlay.kind == OVERLAY_TABLE) {
        add(attachments_text(received, TEXT_MAIN));
        add(attachments_text(received, TEXT_MORE));
    }
    for (size_t i = 0; kind == REQUEST_FACTS && i < FACTS_MAX_FILES; i++)
        add(attachments_text(received, TEXT_VARIABLES + i));
    bool colour_only = kind == REQUEST_CLIP || request->picture.colour_only;
    for (int map = 0; has_maps && map < MAP_KIND_COUNT; map++) {
        if (map == MAP_OCCLUSION || !colour_only ||
            (map == MAP_DEPTH && picture_request_studies_depth(&request->picture)))
            add(request->maps[map].path);
    }
    add_prepared(request, received->file_count > 0 ? received->files[0] : -1);
}

void request_files_close(void) {
    if (clip.fd >= 0)
        close(g_steal_fd(&clip.fd));
    g_clear_pointer(&cache_name, g_free);
    g_clear_pointer(&cached_path, g_free);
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

/* NULL leaves errno set. */
static struct request_file *find(const char *path) {
    for (size_t i = 0; i < count; i++) {
        if (g_strcmp0(files[i].path, path) == 0) {
            errno = files[i].failure;
            return errno ? NULL : &files[i];
        }
    }
    errno = EINVAL;
    return NULL;
}

int request_files_take(const char *path) {
    struct request_file *file = find(path);
    if (!file)
        return -1;
    file->path = NULL;
    return g_steal_fd(&file->fd);
}

int request_files_borrow(const char *path) {
    const struct request_file *file = find(path);
    return file ? file->fd : -1;
}

ssize_t request_files_peek(const char *path, void *bytes, size_t size) {
    const struct request_file *file = find(path);
    return file ? pread(file->fd, bytes, size, 0) : -1;
}
