#include "disk/helper/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK 4096

struct cached {
    char *path;
    uint64_t size;
    time_t used_at;
    bool stays;
};

struct rules {
    uint64_t limit;
    char **folders, **kept;
    uint32_t min_age;
    gboolean drops_own_kind;
};

/* A file that comes in pieces has no name until it is whole, so however this process ends, nothing
 * is left of it. */
static int unnamed = -1;
static uint64_t unnamed_size;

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

static void list_folder(GArray *files, const char *folder, const char *but,
                        const struct rules *rules) {
    g_autofree char *own_folder = g_path_get_dirname(but);
    uint32_t min_age =
        rules->drops_own_kind && g_str_equal(folder, own_folder) ? 0 : rules->min_age;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_str_equal(path, but) || lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
            continue;
        bool is_recent = min_age > 0 && status.st_mtime > (int64_t)time(NULL) - min_age;
        struct cached file = {.path = g_steal_pointer(&path),
                              .size = on_disk(status.st_size),
                              .used_at = status.st_mtime,
                              .stays = is_recent ||
                                       g_strv_contains((const char *const *)rules->kept, name)};
        g_array_append_val(files, file);
    }
}

/* The oldest first. What a power cut left half written is among them, and goes in its turn. */
static GArray *list_others(const char *own_folder, const char *but, const struct rules *rules) {
    GArray *files = g_array_new(FALSE, FALSE, sizeof(struct cached));
    g_array_set_clear_func(files, clear_cached);
    g_autofree char *cache = g_path_get_dirname(own_folder);
    if (!rules->folders[0])
        list_folder(files, own_folder, but, rules);
    for (char **name = rules->folders; *name; name++) {
        g_autofree char *folder = g_build_filename(cache, *name, NULL);
        list_folder(files, folder, but, rules);
    }
    g_array_sort(files, compare_ages);
    return files;
}

/* Once all that may go has gone. */
static uint64_t find_room(const GArray *files, uint64_t limit) {
    for (guint i = 0; i < files->len; i++) {
        const struct cached *file = &g_array_index(files, struct cached, i);
        limit -= file->stays ? MIN(file->size, limit) : 0;
    }
    return limit;
}

static bool make_room(const GArray *files, uint64_t needed, uint64_t limit) {
    uint64_t total = needed;
    for (guint i = 0; i < files->len; i++)
        total += g_array_index(files, struct cached, i).size;
    for (guint i = 0; total > limit && i < files->len; i++) {
        const struct cached *file = &g_array_index(files, struct cached, i);
        if (!file->stays && unlink(file->path) == 0)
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

static bool write_piece(const char *folder, const uint8_t *bytes, size_t size, uint64_t offset) {
    if (unnamed < 0)
        unnamed = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0640);
    for (size_t done = 0; unnamed >= 0 && done < size;) {
        ssize_t written = pwrite(unnamed, bytes + done, size - done, (off_t)(offset + done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return unnamed >= 0;
}

static bool give_name(const char *path) {
    g_autofree char *own = g_strdup_printf("/proc/self/fd/%d", unnamed);
    if (fsync(unnamed) < 0 || (unlink(path) < 0 && errno != ENOENT))
        return false;
    /* Another player with the same cache may have just made the same. */
    return linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 || errno == EEXIST;
}

static GVariant *store(const char *path, GVariant *content, uint64_t offset, bool is_last,
                       const struct rules *rules, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    /* GLib's message would have a new temporary name each time, and so count as a new problem. */
    if (g_mkdir_with_parents(folder, 0750) < 0 || access(folder, W_OK) < 0)
        return cannot_write(g_file_error_from_errno(errno), g_strerror(errno), error);
    g_autoptr(GArray) others = list_others(folder, path, rules);
    const void *bytes = g_variant_get_data(content);
    size_t size = g_variant_get_size(content);
    unnamed_size = MAX(unnamed_size, offset + size);
    uint64_t needed = on_disk(unnamed_size), room = find_room(others, rules->limit);
    if (size == 0 && !is_last)
        return g_variant_new("(t)", room);
    if (needed > room || !make_room(others, needed, rules->limit)) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "the cache is full at its limit of %g MB; $SWELTER_CACHE_MB raises that",
                    (double)rules->limit / 1e6);
        return NULL;
    }
    g_autoptr(GError) unwritten = NULL;
    if (is_last && unnamed < 0) {
        if (!g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                      0640, &unwritten))
            return cannot_write(unwritten->code, "its disk failed", error);
    } else if (!write_piece(folder, bytes, size, offset) || (is_last && !give_name(path))) {
        return cannot_write(g_file_error_from_errno(errno), g_strerror(errno), error);
    }
    return g_variant_new("(t)", room);
}

GVariant *cache_file(GVariant *arguments, GError **error) {
    g_autofree char *path = NULL;
    g_autoptr(GVariant) content = NULL;
    uint64_t offset = 0;
    gboolean is_last = FALSE;
    struct rules rules = {0};
    g_variant_get(arguments, DISK_CACHE_ARGUMENTS, &path, &rules.limit, &content, &offset, &is_last,
                  &rules.folders, &rules.min_age, &rules.drops_own_kind, &rules.kept);
    GVariant *result = store(path, content, offset, is_last, &rules, error);
    g_strfreev(rules.folders);
    g_strfreev(rules.kept);
    return result;
}
