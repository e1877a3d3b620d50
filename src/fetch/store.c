#include "fetch/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DAY (86400 * USEC_PER_SEC)
#define KEEP_UNUSED (31 * DAY)
/* A copy, a record, or a scratch file for either. */
#define OWN_NAME "^([0-9a-f]{32})\\.(?:data|json)(\\.\\w{6})?$"

static bool cannot_write(const char *cache, GError **error) {
    return refuse(error, "cannot write to the cache %s: %s", cache, g_strerror(errno));
}

static GBytes *read_file(const char *path) {
    struct stat status;
    char *content = NULL;
    size_t size = 0;
    if (stat(path, &status) < 0 || status.st_size > (off_t)DATA_MAX_BYTES ||
        !g_file_get_contents(path, &content, &size, NULL))
        return NULL;
    return g_bytes_new_take(content, size);
}

/* Returns the folder, which is locked until it is closed, or -1. */
static int lock_folder(const char *cache) {
    g_autofree char *path = g_build_filename(cache, FETCH_FOLDER, NULL);
    if (g_mkdir_with_parents(path, 0750) < 0)
        return -1;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some network file systems have no locks, and one fetcher alone needs none. */
    if (folder >= 0)
        (void)flock(folder, LOCK_EX);
    return folder;
}

static void unlock_folder(int folder) {
    if (folder >= 0)
        close(folder);
}

static struct stored read_locked(const char *cache, const struct source_spec *spec) {
    g_autofree char *copy_path = fetch_copy_path(cache, spec);
    g_autofree char *record_path = fetch_record_path(cache, spec);
    g_autoptr(GBytes) text = read_file(record_path);
    struct stored stored = {fetch_record_parse(text), read_file(copy_path)};
    if (!stored.copy) {
        stored.record.checked = 0;
        g_clear_pointer(&stored.record.etag, g_free);
        g_clear_pointer(&stored.record.last_modified, g_free);
    }
    return stored;
}

struct stored store_read(const char *cache, const struct source_spec *spec) {
    int folder = lock_folder(cache);
    struct stored stored = read_locked(cache, spec);
    unlock_folder(folder);
    return stored;
}

void stored_finish(struct stored *stored) {
    fetch_record_finish(&stored->record);
    g_clear_pointer(&stored->copy, g_bytes_unref);
}

static void discard(const char *path) {
    int cause = errno;
    unlink(path);
    errno = cause;
}

/* Returns the new file's path, or NULL with errno set. */
static char *write_beside(const char *path, GBytes *content, bool is_durable) {
    g_autofree char *scratch = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(scratch, O_WRONLY | O_CLOEXEC, 0640);
    if (fd < 0)
        return NULL;
    size_t size = 0;
    size_t done = 0;
    const char *bytes = g_bytes_get_data(content, &size);
    for (ssize_t written = 0; done < size && (written = write(fd, bytes + done, size - done)) > 0;)
        done += (size_t)written;
    bool is_written = done == size && (!is_durable || fsync(fd) == 0);
    if (close(fd) == 0 && is_written)
        return g_steal_pointer(&scratch);
    discard(scratch);
    return NULL;
}

char *store_write_scratch(const char *cache, const struct source_spec *spec, GBytes *content,
                          GError **error) {
    g_autofree char *path = fetch_copy_path(cache, spec);
    g_autofree char *folder = g_path_get_dirname(path);
    char *scratch =
        g_mkdir_with_parents(folder, 0750) == 0 ? write_beside(path, content, false) : NULL;
    if (!scratch)
        cannot_write(cache, error);
    return scratch;
}

/* It is on the disk when this returns, so that the disk sees the files in our order. */
static bool replace(int folder, const char *path, GBytes *content) {
    g_autofree char *scratch = write_beside(path, content, true);
    if (!scratch)
        return false;
    if (rename(scratch, path) == 0)
        return fsync(folder) == 0 || errno == EINVAL;
    discard(scratch);
    return false;
}

static bool replace_record(int folder, const char *cache, const struct source_spec *spec,
                           const struct fetch_record *record) {
    g_autofree char *path = fetch_record_path(cache, spec);
    g_autofree char *text = fetch_record_format(record);
    g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));
    return replace(folder, path, content);
}

/* The old record's validators go first: beside the new copy, they could earn it a 304. */
static bool replace_copy(int folder, const char *cache, const struct source_spec *spec,
                         struct fetch_record old, GBytes *copy) {
    g_autofree char *path = fetch_copy_path(cache, spec);
    old.etag = old.last_modified = NULL;
    return (!old.tried || replace_record(folder, cache, spec, &old)) && replace(folder, path, copy);
}

static bool is_overtaken(const struct stored *stored, usec tried) {
    return stored->record.checked > tried && stored->record.checked <= clock_wall();
}

bool store_save(const char *cache, const struct source_spec *spec, GBytes *copy,
                const struct fetch_record *record, GError **error) {
    int folder = lock_folder(cache);
    if (folder < 0)
        return cannot_write(cache, error);
    struct stored old = read_locked(cache, spec);
    bool is_same = old.copy && g_bytes_equal(old.copy, copy);
    bool is_saved = is_overtaken(&old, record->tried) ||
                    ((is_same || replace_copy(folder, cache, spec, old.record, copy)) &&
                     replace_record(folder, cache, spec, record)) ||
                    cannot_write(cache, error);
    stored_finish(&old);
    unlock_folder(folder);
    return is_saved;
}

void store_save_failure(const char *cache, const struct source_spec *spec, usec tried,
                        const char *message) {
    int folder = lock_folder(cache);
    if (folder < 0)
        return;
    struct stored old = read_locked(cache, spec);
    old.record.tried = tried;
    old.record.failures++;
    g_free(old.record.error);
    old.record.error = g_strdup(message);
    if (!is_overtaken(&old, tried))
        replace_record(folder, cache, spec, &old.record);
    stored_finish(&old);
    unlock_folder(folder);
}

static bool is_newer(const char *folder, const char *name, usec age) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    return stat(path, &status) == 0 && status.st_mtime > (clock_wall() - age) / USEC_PER_SEC;
}

/* An unchanged copy is never written, so it is its record's time that tells of its use. */
static bool is_wanted(const char *folder, const char *name, const GRegex *own_name) {
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(own_name, name, 0, &match))
        return true;
    if (g_match_info_get_match_count(match) > 2)
        return is_newer(folder, name, DAY);
    g_autofree char *record = g_match_info_expand_references(match, "\\1.json", NULL);
    return is_newer(folder, record, KEEP_UNUSED) || is_newer(folder, name, KEEP_UNUSED);
}

void store_sweep(const char *cache, const struct source_list *used) {
    g_autofree char *path = g_build_filename(cache, FETCH_FOLDER, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    if (!listing)
        return;
    int folder = lock_folder(cache);
    for (size_t i = 0; i < used->count; i++) {
        g_autofree char *record =
            used->items[i].url ? fetch_record_path(cache, &used->items[i]) : NULL;
        if (record)
            utimensat(AT_FDCWD, record, NULL, 0);
    }
    g_autoptr(GRegex) own_name = g_regex_new(OWN_NAME, G_REGEX_RAW, 0, NULL);
    for (const char *name = NULL; folder >= 0 && (name = g_dir_read_name(listing));) {
        if (!is_wanted(path, name, own_name))
            unlinkat(folder, name, 0);
    }
    unlock_folder(folder);
}
