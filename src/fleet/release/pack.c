#include "fleet/release/pack.h"

#include "fleet/files.h"
#include "fleet/rclone.h"
#include "fleet/release/check.h"
#include "show/companions.h"
#include "show/files.h"
#include "show/listing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_CONFIG "swelter.yaml"

struct pack {
    char *folder; /* with no link in it */
    struct manifest *manifest;
    GArray *seen; /* each file's struct stat, from before it was checked */
};

/* A link inside the folder becomes a copy. One that leaves it might give a private file away. */
static bool check_link(const struct pack *pack, const char *path, const char *real,
                       GError **error) {
    if (!g_file_test(real, G_FILE_TEST_IS_SYMLINK))
        return true;
    g_autofree char *target = realpath(real, NULL);
    g_autofree char *inside = g_strconcat(pack->folder, "/", NULL);
    if (!target || !g_str_has_prefix(target, inside))
        return refuse(error,
                      "\"%s\" is a link that does not lead to a file in the folder; put a "
                      "copy in its place",
                      path);
    return true;
}

static bool add_folder(struct pack *pack, const char *path, GError **error);

static bool add_entry(struct pack *pack, const char *path, GError **error) {
    struct manifest *manifest = pack->manifest;
    g_autofree char *real = g_build_filename(pack->folder, path, NULL);
    struct stat status;
    if (!release_check_path(path, error) || !check_link(pack, path, real, error))
        return false;
    if (stat(real, &status) < 0)
        return files_fail(error, "read", real);
    if (manifest->files->len + manifest->folders->len == MANIFEST_MAX_ENTRIES)
        return refuse(error, "a release can have at most %d files and folders",
                      MANIFEST_MAX_ENTRIES);
    if (S_ISDIR(status.st_mode)) {
        g_ptr_array_add(manifest->folders, g_strdup(path));
        return add_folder(pack, path, error);
    }
    if (!S_ISREG(status.st_mode))
        return refuse(error, "\"%s\" is not a file or a folder; remove it", path);
    struct release_file file = {
        .path = g_strdup(path), .size = status.st_size, .changed = status.st_mtime};
    g_array_append_val(manifest->files, file);
    g_array_append_val(pack->seen, status);
    return true;
}

static bool add_folder(struct pack *pack, const char *path, GError **error) {
    g_autofree char *real = g_build_filename(pack->folder, path, NULL);
    g_autoptr(GPtrArray) names = files_list(real, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        if (!file_is_junk(names->pdata[i]) && !add_entry(pack, child, error))
            return false;
    }
    return names != NULL;
}

static bool choose_config(struct manifest *manifest, GError **error) {
    const char *first = NULL, *second = NULL;
    for (guint i = 0; i < manifest->files->len; i++) {
        const char *path = manifest_file(manifest, i)->path;
        if (g_ascii_strcasecmp(path, USUAL_CONFIG) == 0) {
            manifest->config = g_strdup(path);
            return true;
        }
        /* Windows adds that ending, and hides it. */
        if (g_ascii_strcasecmp(path, USUAL_CONFIG ".txt") == 0)
            return refuse(error, "%s would not be read; name it " USUAL_CONFIG, path);
        if (!strchr(path, '/') && file_is_named(path, "yaml yml") &&
            !g_str_equal(path, PLAYLIST_NAME))
            *(first ? &second : &first) = path;
    }
    if (second)
        return refuse(error, "both %s and %s could be the config; name it " USUAL_CONFIG, first,
                      second);
    manifest->config = g_strdup(first);
    return true;
}

struct pack *pack_open(const char *folder, GPtrArray *said, GError **error) {
    if (g_file_test(folder, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "it is a file; give the folder that has it");
        return NULL;
    }
    char *real = realpath(folder, NULL);
    if (!real) {
        files_fail(error, "read", folder);
        return NULL;
    }
    g_autoptr(Pack) pack = g_new(struct pack, 1);
    *pack = (struct pack){.folder = real,
                          .manifest = manifest_create(),
                          .seen = g_array_new(FALSE, FALSE, sizeof(struct stat))};
    if (!add_folder(pack, "", error) || !choose_config(pack->manifest, error) ||
        !release_check(pack->folder, pack->manifest, said, error))
        return NULL;
    return g_steal_pointer(&pack);
}

void pack_destroy(struct pack *pack) {
    free(pack->folder);
    manifest_destroy(pack->manifest);
    g_array_unref(pack->seen);
    g_free(pack);
}

const struct manifest *pack_manifest(const struct pack *pack) {
    return pack->manifest;
}

static char *real_path(const struct pack *pack, guint index) {
    return g_build_filename(pack->folder, manifest_file(pack->manifest, index)->path, NULL);
}

bool pack_hash(struct pack *pack, release_progress *progress, GError **error) {
    int64_t total = 0, done = 0;
    for (guint i = 0; i < pack->manifest->files->len; i++)
        total += manifest_file(pack->manifest, i)->size;
    for (guint i = 0; i < pack->manifest->files->len; i++) {
        struct release_file *file = manifest_file(pack->manifest, i);
        g_autofree char *path = real_path(pack, i);
        progress(NULL, done, total);
        if (!files_hash(path, file->hash, error))
            return false;
        done += file->size;
    }
    return true;
}

static bool check_unchanged(const struct pack *pack, GError **error) {
    for (guint i = 0; i < pack->seen->len; i++) {
        const struct stat *before = &g_array_index(pack->seen, struct stat, i);
        g_autofree char *path = real_path(pack, i);
        struct stat now;
        if (stat(path, &now) < 0 || now.st_size != before->st_size ||
            now.st_ctim.tv_sec != before->st_ctim.tv_sec ||
            now.st_ctim.tv_nsec != before->st_ctim.tv_nsec)
            return refuse(error, "\"%s\" changed during the upload; deploy again with --repair",
                          manifest_file(pack->manifest, i)->path);
    }
    return true;
}

/* Links with the store's names let one rclone send them all, several at a time. */
static bool link_by_hash(const struct pack *pack, const char *links, GError **error) {
    for (guint i = 0; i < pack->manifest->files->len; i++) {
        const struct release_file *file = manifest_file(pack->manifest, i);
        g_autofree char *target = real_path(pack, i);
        g_autofree char *link = g_build_filename(links, file->hash, NULL);
        if (symlink(target, link) < 0 && errno != EEXIST)
            return files_fail(error, "make", link);
    }
    return true;
}

static bool send_files(const struct pack *pack, const char *store, bool sends_all,
                       release_progress *progress, GError **error) {
    g_autofree char *links = g_dir_make_tmp("swelter-deploy-XXXXXX", error);
    if (!links)
        return false;
    g_autofree char *to = rclone_path(store, STORE_FILES);
    const char *options[] = {"copy", "--copy-links", "--retries=3",
                             sends_all ? "--ignore-times" : "--checksum", NULL};
    struct rclone_call call = {.options = options, .from = links, .to = to, .progress = progress};
    bool sent = link_by_hash(pack, links, error) && rclone_run(&call, error);
    files_remove(links);
    return sent;
}

char *pack_store(const struct pack *pack, const char *store, bool sends_all,
                 release_progress *progress, GError **error) {
    g_autoptr(GBytes) text = manifest_dump(pack->manifest);
    if (g_bytes_get_size(text) > MANIFEST_MAX_BYTES) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "the list of its files is over %zu MiB; use fewer files or shorter names",
                    MANIFEST_MAX_BYTES >> 20);
        return NULL;
    }
    g_autofree char *id = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, text);
    g_autofree char *name = manifest_store_name(id);
    if (!send_files(pack, store, sends_all, progress, error) || !check_unchanged(pack, error) ||
        !rclone_write(store, name, text, NULL, error))
        return NULL;
    return g_steal_pointer(&id);
}
