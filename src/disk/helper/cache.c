#include "disk/helper/cache.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK 4096

struct cached {
    char *path;
    uint64_t size;
    time_t used_at;
};

static uint64_t on_disk(uint64_t size) {
    return (size + BLOCK - 1) / BLOCK * BLOCK;
}

static void clear_cached(void *data) {
    g_free(((struct cached *)data)->path);
}

static int compare_ages(const void *a, const void *b) {
    const struct cached *first = a, *second = b;
    return (first->used_at > second->used_at) - (first->used_at < second->used_at);
}

/* The oldest first. What a power cut left half written is among them, and goes in its turn. */
static GArray *list_others(const char *folder, const char *but) {
    GArray *files = g_array_new(FALSE, FALSE, sizeof(struct cached));
    g_array_set_clear_func(files, clear_cached);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_str_equal(name, but) || lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
            continue;
        struct cached file = {g_steal_pointer(&path), on_disk(status.st_size), status.st_mtime};
        g_array_append_val(files, file);
    }
    g_array_sort(files, compare_ages);
    return files;
}

static bool make_room(const GArray *files, uint64_t needed, uint64_t limit, uint32_t min_age) {
    uint64_t total = needed;
    for (guint i = 0; i < files->len; i++)
        total += g_array_index(files, struct cached, i).size;
    for (guint i = 0; needed <= limit && total > limit && i < files->len; i++) {
        const struct cached *file = &g_array_index(files, struct cached, i);
        if ((min_age == 0 || file->used_at <= (int64_t)time(NULL) - min_age) &&
            unlink(file->path) == 0)
            total -= file->size;
    }
    return total <= limit;
}

static GVariant *cannot_write(GFileError code, const char *detail, GError **error) {
    if (code == G_FILE_ERROR_NOSPC)
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "the cache is full: its disk has no space left");
    else if (code == G_FILE_ERROR_ROFS)
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "the cache is read-only");
    else
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "the cache cannot be written (%s)",
                    detail);
    return NULL;
}

GVariant *cache_file(GVariant *arguments, GError **error) {
    g_autofree char *path = NULL;
    g_autoptr(GVariant) content = NULL;
    uint64_t limit = 0;
    uint32_t min_age = 0;
    g_variant_get(arguments, DISK_CACHE_ARGUMENTS, &path, &content, &limit, &min_age);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    /* GLib's message would have a new temporary name each time, and so count as a new problem. */
    if (g_mkdir_with_parents(folder, 0750) < 0 || access(folder, W_OK) < 0)
        return cannot_write(g_file_error_from_errno(errno), g_strerror(errno), error);
    g_autoptr(GArray) others = list_others(folder, name);
    size_t size = g_variant_get_size(content);
    if (!make_room(others, on_disk(size), limit, min_age)) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "the cache is full at its limit of %g MB; $SWELTER_CACHE_MB raises that",
                    (double)limit / 1e6);
        return NULL;
    }
    g_autoptr(GError) unwritten = NULL;
    if (!g_file_set_contents_full(path, g_variant_get_data(content), (gssize)size,
                                  G_FILE_SET_CONTENTS_CONSISTENT, 0640, &unwritten))
        return cannot_write(unwritten->code, "its disk failed", error);
    return g_variant_new("()");
}
