#include "fleet/release/install.h"

#include "base/problem.h"
#include "fleet/files.h"
#include "fleet/rclone.h"
#include "fleet/release/check.h"
#include "fleet/release/download.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGING "new"
#define BYTES_FOR_A_NAME 4096

struct work {
    const struct install *install;
    const char *folder;
    char *downloads, *staging;
    GBytes *text;
    struct manifest *manifest;
    GHashTable *sources; /* by hash, the path that has or will have that content */
    GHashTable *needed;  /* the ids of the releases that may not be removed */
    GPtrArray *missing;  /* the files to download */
};

static bool read_manifest(struct work *work, GError **error) {
    const struct install *install = work->install;
    if (!install->store)
        return refuse(error, "the fleet config of this box has no \"store\"");
    g_autofree char *name = manifest_store_name(install->id);
    work->text = rclone_read(install->store, name, MANIFEST_MAX_BYTES, NULL, error);
    if (!work->text) {
        g_prefix_error(error, "cannot read it from the store: ");
        return false;
    }
    if (g_bytes_get_size(work->text) == 0)
        return refuse_as(error, ERROR_PASSING, "it is not in the store of this box");
    work->manifest = manifest_verify(work->text, install->id, error);
    return work->manifest != NULL;
}

static void find_sources_in(struct work *work, const char *id, GHashTable *wanted) {
    g_autoptr(Manifest) other = installed_manifest(work->folder, id, NULL);
    for (guint i = 0; other && i < other->files->len; i++) {
        const struct release_file *had = manifest_file(other, i);
        const struct release_file *file = g_hash_table_lookup(wanted, had->hash);
        g_autofree char *path =
            g_build_filename(work->folder, id, INSTALLED_FILES, had->path, NULL);
        if (!file || !release_file_matches(path, file))
            continue;
        /* A link of its own lets the other release be removed to make room. */
        g_autofree char *linked = g_build_filename(work->staging, file->hash, NULL);
        if (link(path, linked) == 0) {
            g_hash_table_insert(work->sources, (char *)file->hash, g_steal_pointer(&linked));
        } else {
            g_hash_table_insert(work->sources, (char *)file->hash, g_steal_pointer(&path));
            g_hash_table_add(work->needed, g_strdup(id));
        }
        g_hash_table_remove(wanted, had->hash);
    }
}

static void find_sources(struct work *work) {
    const struct installed *installed = work->install->installed;
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < work->manifest->files->len; i++) {
        struct release_file *file = manifest_file(work->manifest, i);
        g_hash_table_insert(wanted, file->hash, file);
    }
    /* The one that plays comes first, since its files most likely have the same dates. */
    if (installed->count > 0) {
        g_hash_table_add(work->needed, g_strdup(installed->ids[0]));
        find_sources_in(work, installed->ids[0], wanted);
    }
    g_autoptr(GPtrArray) names = files_list(work->folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        if (release_is_hash(names->pdata[i]))
            find_sources_in(work, names->pdata[i], wanted);
    }
}

static time_t date_of(const struct release_file *file) {
    return (time_t)CLAMP(file->changed, 0, sizeof(time_t) > 4 ? UINT32_MAX : INT32_MAX);
}

/* Links share their date, and `order: newest` goes by that. So a file is linked only if it has the
 * right date already, or no other name. */
static bool can_link(const char *source, const struct release_file *file, bool is_own) {
    struct stat status;
    return lstat(source, &status) == 0 &&
           (status.st_mtime == date_of(file) || (is_own && status.st_nlink == 1));
}

/* Lists what is missing, and returns the room that the release will take. */
static int64_t plan_files(struct work *work) {
    int64_t size = (int64_t)g_bytes_get_size(work->text) +
                   ((int64_t)work->manifest->folders->len * BYTES_FOR_A_NAME);
    for (guint i = 0; i < work->manifest->files->len; i++) {
        struct release_file *file = manifest_file(work->manifest, i);
        const char *source = g_hash_table_lookup(work->sources, file->hash);
        if (source) {
            size += can_link(source, file, false) ? 0 : file->size + BYTES_FOR_A_NAME;
            continue;
        }
        g_hash_table_insert(work->sources, file->hash,
                            g_build_filename(work->downloads, file->hash, NULL));
        g_ptr_array_add(work->missing, file);
        size += download_remaining(work->downloads, file) + BYTES_FOR_A_NAME;
    }
    return size;
}

static bool place_file(const struct work *work, const char *root, const struct release_file *file,
                       GError **error) {
    const char *source = g_hash_table_lookup(work->sources, file->hash);
    g_autofree char *path = g_build_filename(root, file->path, NULL);
    if (files_size(source) != file->size)
        return refuse(error, "the manifest has the wrong size for %s", file->path);
    bool is_linked = can_link(source, file, g_str_has_prefix(source, work->downloads)) &&
                     link(source, path) == 0;
    if (!is_linked && !files_copy(source, path, error))
        return false;
    struct stat status;
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = date_of(file)}};
    if (lstat(path, &status) < 0 ||
        (status.st_mtime != date_of(file) && utimensat(AT_FDCWD, path, times, 0) < 0))
        return files_fail(error, "set the date of", path);
    return true;
}

/* The manifest's paths are plain, and only folders and plain files are made, so that nothing here
 * can lead outside `root`. */
static bool assemble(const struct work *work, const char *root, GError **error) {
    const struct manifest *manifest = work->manifest;
    if (g_mkdir_with_parents(root, 0755) < 0)
        return files_fail(error, "make", root);
    for (guint i = 0; i < manifest->folders->len; i++) {
        g_autofree char *path = g_build_filename(root, manifest->folders->pdata[i], NULL);
        if (mkdir(path, 0755) < 0)
            return files_fail(error, "make", path);
    }
    for (guint i = 0; i < manifest->files->len; i++) {
        if (!place_file(work, root, manifest_file(manifest, i), error))
            return false;
    }
    return true;
}

static bool sync_all(const struct manifest *manifest, const char *root, GError **error) {
    for (guint i = 0; i < manifest->files->len; i++) {
        g_autofree char *path = g_build_filename(root, manifest_file(manifest, i)->path, NULL);
        if (!files_sync(path, error))
            return false;
    }
    for (guint i = 0; i < manifest->folders->len; i++) {
        g_autofree char *path = g_build_filename(root, manifest->folders->pdata[i], NULL);
        if (!files_sync(path, error))
            return false;
    }
    return files_sync(root, error);
}

/* A damaged copy may be playing, so the two change places in one step. */
static bool give_name(const struct work *work, const char *release, GError **error) {
    g_autofree char *path = g_build_filename(work->folder, work->install->id, NULL);
    if (rename(release, path) < 0 &&
        ((errno != ENOTEMPTY && errno != EEXIST) ||
         renameat2(AT_FDCWD, release, AT_FDCWD, path, RENAME_EXCHANGE) < 0))
        return files_fail(error, "make", path);
    return files_sync(work->folder, error);
}

static bool build(struct work *work, GError **error) {
    const struct install *install = work->install;
    if (!read_manifest(work, error) ||
        !download_prepare(work->downloads, work->manifest, install->pending, error))
        return false;
    if (mkdir(work->staging, 0755) < 0)
        return files_fail(error, "make", work->staging);
    find_sources(work);
    struct download download = {.store = install->store,
                                .folder = work->downloads,
                                .progress = install->progress,
                                .data = install->data};
    if (!installed_make_room(install->installed, plan_files(work), work->needed, error) ||
        !download_files(&download, work->missing, error))
        return false;

    install->checking(install->data);
    g_autofree char *release = g_build_filename(work->staging, "release", NULL);
    g_autofree char *root = g_build_filename(release, INSTALLED_FILES, NULL);
    g_autofree char *manifest = g_build_filename(release, INSTALLED_MANIFEST, NULL);
    return assemble(work, root, error) && release_check(root, work->manifest, NULL, error) &&
           sync_all(work->manifest, root, error) &&
           files_replace(manifest, g_bytes_get_data(work->text, NULL), g_bytes_get_size(work->text),
                         error) &&
           give_name(work, release, error);
}

bool install_release(const struct install *install, GError **error) {
    const char *folder = install->installed->folder;
    g_autofree char *downloads = g_build_filename(folder, INSTALLED_DOWNLOADS, install->id, NULL);
    g_autofree char *staging = g_build_filename(folder, STAGING, NULL);
    g_autoptr(GHashTable) sources = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) needed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (const char *const *id = install->pending; *id && !g_str_equal(*id, install->id); id++)
        g_hash_table_add(needed, g_strdup(*id));
    struct work work = {.install = install,
                        .folder = folder,
                        .downloads = downloads,
                        .staging = staging,
                        .sources = sources,
                        .needed = needed,
                        .missing = missing};
    files_remove(staging);
    bool is_built = build(&work, error);
    files_remove(staging);
    /* After a refusal they stay, since the mended release will have most of the same. */
    if (is_built)
        files_remove(downloads);
    g_clear_pointer(&work.text, g_bytes_unref);
    g_clear_pointer(&work.manifest, manifest_destroy);
    return is_built;
}
