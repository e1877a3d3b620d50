#include "fleet/release/installed.h"

#include "base/log.h"
#include "base/problem.h"
#include "fleet/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define FORMAT 1
/* A config ignores the keys that start so. */
#define RECORD_KEY "x-release"
#define SPARE "spare"
#define SPARE_BYTES 65536
#define TRASH "removed"
/* Left free, for the daemon's state and the system. */
#define RESERVE_BYTES (INT64_C(16) << 20)

static bool has_release(const char *folder, const char *id) {
    g_autofree char *path = g_build_filename(folder, id, NULL);
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool installed_read(struct installed *installed, const char *folder, GError **error) {
    *installed = (struct installed){.folder = folder};
    g_autofree char *path = g_build_filename(folder, INSTALLED_SHOW, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &text, NULL, &failure)) {
        if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
            return true;
        return refuse_as(error, ERROR_PASSING, "%s", failure->message);
    }
    json_auto_t *root = json_loads(text, 0, NULL);
    json_t *record = json_object_get(root, RECORD_KEY);
    if (json_integer_value(json_object_get(record, "format")) > FORMAT)
        return refuse(error, "%s is of a newer format; upgrade swelter-fleet", path);
    const char *target = json_string_value(json_object_get(record, "target"));
    g_strlcpy(installed->last.target, target ? target : "", sizeof installed->last.target);
    const char *config = json_string_value(json_object_get(record, "config"));
    g_strlcpy(installed->config, config ? config : "", sizeof installed->config);
    installed->last.sequence = json_integer_value(json_object_get(record, "sequence"));
    for (size_t i = 0; i < INSTALLED_KEPT; i++) {
        const char *id = json_string_value(json_array_get(json_object_get(record, "releases"), i));
        if (release_is_hash(id) && (i == 0 || has_release(folder, id)))
            g_strlcpy(installed->ids[installed->count++], id, HASH_LENGTH + 1);
    }
    return true;
}

void installed_push(struct installed *installed, const char *id) {
    if (installed->count > 0 && g_str_equal(installed->ids[0], id))
        return;
    memmove(installed->ids + 1, installed->ids, sizeof installed->ids - sizeof *installed->ids);
    g_strlcpy(installed->ids[0], id, HASH_LENGTH + 1);
    installed->count = MIN(installed->count + 1, INSTALLED_KEPT);
}

static void forget(struct installed *installed, unsigned index) {
    installed->count--;
    memmove(installed->ids + index, installed->ids + index + 1,
            (installed->count - index) * sizeof *installed->ids);
}

void installed_pop(struct installed *installed) {
    forget(installed, 0);
}

struct manifest *installed_manifest(const char *folder, const char *id, GError **error) {
    g_autofree char *path = g_build_filename(folder, id, INSTALLED_MANIFEST, NULL);
    char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return NULL;
    g_autoptr(GBytes) text = g_bytes_new_take(bytes, size);
    return manifest_verify(text, id, error);
}

bool installed_is_whole(const char *folder, const char *id, bool reads_all) {
    g_autoptr(Manifest) manifest = installed_manifest(folder, id, NULL);
    for (guint i = 0; manifest && i < manifest->files->len; i++) {
        const struct release_file *file = manifest_file(manifest, i);
        g_autofree char *path = g_build_filename(folder, id, INSTALLED_FILES, file->path, NULL);
        if (reads_all ? !release_file_matches(path, file) : files_size(path) != file->size)
            return false;
    }
    return manifest != NULL;
}

/* Each release has paths of its own, so the daemon never mixes the files of two. */
static json_t *show_of(const struct installed *installed, GError **error) {
    if (installed->count == 0)
        return json_pack("{s:[{s:s, s:[{s:s}]}]}", "slides", "name", "no release", "overlays",
                         "text", "${hostname} is waiting for its first release");
    g_autoptr(Manifest) manifest = installed_manifest(installed->folder, installed->ids[0], error);
    if (!manifest)
        return NULL;
    g_autofree char *path =
        g_build_filename(installed->ids[0], INSTALLED_FILES, manifest->config, NULL);
    return manifest->config ? json_pack("{s:s}", "include", path)
                            : json_pack("{s:[{s:s}]}", "slides", "folder", path);
}

GBytes *installed_show(const struct installed *installed, GError **error) {
    json_auto_t *root = show_of(installed, error);
    if (!root)
        return NULL;
    json_t *ids = json_array();
    for (unsigned i = 0; i < installed->count; i++)
        json_array_append_new(ids, json_string(installed->ids[i]));
    json_object_set_new(root, RECORD_KEY,
                        json_pack("{s:i, s:o, s:I, s:s, s:s}", "format", FORMAT, "releases", ids,
                                  "sequence", (json_int_t)installed->last.sequence, "target",
                                  installed->last.target, "config", installed->config));
    char *text = json_dumps(root, JSON_INDENT(2));
    return g_bytes_new_take(text, strlen(text));
}

bool installed_write(const struct installed *installed, GError **error) {
    g_autoptr(GBytes) show = installed_show(installed, error);
    if (!show)
        return false;
    g_autofree char *path = g_build_filename(installed->folder, INSTALLED_SHOW, NULL);
    g_autofree char *spare = g_build_filename(installed->folder, SPARE, NULL);
    size_t size = 0;
    const void *text = g_bytes_get_data(show, &size);
    if (!files_replace(path, text, size, NULL)) {
        unlink(spare);
        if (!files_replace(path, text, size, error))
            return false;
    }
    if (installed->count > 1 && files_size(spare) != SPARE_BYTES) {
        g_autofree char *zeros = g_malloc0(SPARE_BYTES);
        files_replace(spare, zeros, SPARE_BYTES, NULL);
    }
    return true;
}

bool installed_start(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, INSTALLED_SHOW, NULL);
    if (access(path, F_OK) == 0 || errno != ENOENT)
        return true;
    if (g_mkdir_with_parents(folder, 0755) < 0)
        return files_fail(error, "make", folder);
    if (!installed_write(&(struct installed){.folder = folder}, error))
        return false;
    /* The daemon is another user. The state folder's own mode keeps the rest out. */
    if (chmod(folder, 0755) < 0 || chmod(path, 0644) < 0)
        return files_fail(error, "share", folder);
    g_autofree char *parent = g_path_get_dirname(folder);
    return files_sync(parent, error);
}

/* It loses its name first, so that a kill leaves no release with files missing. */
static void remove_release(const char *folder, const char *id) {
    g_autofree char *path = g_build_filename(folder, id, NULL);
    g_autofree char *trash = g_build_filename(folder, TRASH, NULL);
    files_remove(trash);
    if (rename(path, trash) == 0)
        files_sync(folder, NULL);
    else
        files_remove(path);
    files_remove(trash);
}

static bool is_named(const struct installed *installed, const GArray *orders, const char *id) {
    for (unsigned i = 0; i < installed->count; i++) {
        if (g_str_equal(installed->ids[i], id))
            return true;
    }
    for (guint i = 0; i < orders->len; i++) {
        if (g_str_equal(g_array_index(orders, struct release_order, i).release, id))
            return true;
    }
    return false;
}

void installed_tidy(const struct installed *installed, const GArray *orders) {
    static const char *const own[] = {INSTALLED_SHOW, INSTALLED_ORDERS, INSTALLED_DOWNLOADS, SPARE,
                                      NULL};
    g_autoptr(GPtrArray) names = files_list(installed->folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(installed->folder, name, NULL);
        if (!release_is_hash(name) && !g_strv_contains(own, name))
            files_remove(path);
        else if (release_is_hash(name) && !is_named(installed, orders, name))
            remove_release(installed->folder, name);
    }
}

static int64_t free_bytes(const char *folder) {
    struct statvfs disk;
    /* Where that is not known, the writes themselves will tell. */
    return statvfs(folder, &disk) == 0 && disk.f_blocks > 0
               ? (int64_t)disk.f_bavail * (int64_t)disk.f_frsize
               : INT64_MAX;
}

/* `links` counts the names of each file that have been met. It is freed with its last. */
static int64_t freed_by(const char *folder, const char *id, GHashTable *links) {
    g_autoptr(Manifest) manifest = installed_manifest(folder, id, NULL);
    int64_t size = 0;
    for (guint i = 0; manifest && i < manifest->files->len; i++) {
        g_autofree char *path =
            g_build_filename(folder, id, INSTALLED_FILES, manifest_file(manifest, i)->path, NULL);
        struct stat status;
        if (lstat(path, &status) < 0)
            continue;
        char *inode = g_strdup_printf("%ju", (uintmax_t)status.st_ino);
        unsigned met = GPOINTER_TO_UINT(g_hash_table_lookup(links, inode)) + 1;
        g_hash_table_insert(links, inode, GUINT_TO_POINTER(met));
        size += met == status.st_nlink ? status.st_size : 0;
    }
    return size;
}

/* First those that the record does not name, and then its own from the oldest. */
static GPtrArray *list_removable(const struct installed *installed, GHashTable *needed) {
    g_autoptr(GPtrArray) names = files_list(installed->folder, NULL);
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; names && i < names->len; i++) {
        if (release_is_hash(names->pdata[i]) && !g_hash_table_contains(needed, names->pdata[i]))
            g_ptr_array_add(ids, g_strdup(names->pdata[i]));
    }
    for (unsigned i = installed->count; i-- > 0;) {
        guint place = 0;
        if (g_ptr_array_find_with_equal_func(ids, installed->ids[i], g_str_equal, &place))
            g_ptr_array_add(ids, g_ptr_array_steal_index(ids, place));
    }
    return ids;
}

bool installed_make_room(struct installed *installed, int64_t size, GHashTable *needed,
                         GError **error) {
    int64_t wanted = size + RESERVE_BYTES, available = free_bytes(installed->folder), freed = 0;
    if (available >= wanted)
        return true;
    g_autoptr(GPtrArray) ids = list_removable(installed, needed);
    g_autoptr(GHashTable) links = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint count = 0;
    while (count < ids->len && available + freed < wanted)
        freed += freed_by(installed->folder, ids->pdata[count++], links);
    if (available + freed < wanted) {
        g_autofree char *wanted_text = g_format_size((guint64)wanted);
        g_autofree char *available_text = g_format_size((guint64)available);
        return refuse_as(error, ERROR_PASSING, "the disk is too full: it needs %s, and %s is free",
                         wanted_text, available_text);
    }
    for (guint i = 0; i < count; i++) {
        log_info("removing release %.*s to make room", SHORT_ID_LENGTH, (char *)ids->pdata[i]);
        remove_release(installed->folder, ids->pdata[i]);
    }
    for (unsigned i = installed->count; i-- > 1;) {
        if (!has_release(installed->folder, installed->ids[i]))
            forget(installed, i);
    }
    return true;
}
