#include "fleet/release/download.h"

#include "base/problem.h"
#include "fleet/files.h"
#include "fleet/rclone.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* For files up to this size, starting rclone may take longer than the transfer. */
#define SMALL_BYTES (4 << 20)
#define BATCH_SLACK_BYTES (1 << 20)

struct transfer {
    const struct download *download;
    int64_t done, total;
    /* Of the file under way. */
    const struct release_file *file;
    int descriptor;
    int64_t size;
};

static void take_over(const char *folder, const char *other, const struct manifest *manifest) {
    for (guint i = 0; i < manifest->files->len; i++) {
        g_autofree char *from = g_build_filename(other, manifest_file(manifest, i)->hash, NULL);
        g_autofree char *to = g_build_filename(folder, manifest_file(manifest, i)->hash, NULL);
        if (files_size(from) > files_size(to))
            (void)rename(from, to);
    }
    files_remove(other);
}

bool download_prepare(const char *folder, const struct manifest *manifest,
                      const char *const *pending, GError **error) {
    if (g_mkdir_with_parents(folder, 0755) < 0)
        return files_fail(error, "make", folder);
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autoptr(GPtrArray) names = files_list(parent, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *other = g_build_filename(parent, names->pdata[i], NULL);
        if (!g_str_equal(other, folder) && !g_strv_contains(pending, names->pdata[i]))
            take_over(folder, other, manifest);
    }
    return names != NULL;
}

int64_t download_remaining(const char *folder, const struct release_file *file) {
    g_autofree char *path = g_build_filename(folder, file->hash, NULL);
    int64_t size = files_size(path);
    return file->size - CLAMP(size, 0, file->size);
}

static void report(void *data, int64_t more, int64_t unused) {
    const struct transfer *transfer = data;
    transfer->download->progress(transfer->download->data,
                                 MIN(transfer->done + more, transfer->total), transfer->total);
}

/* Only a short cut: whatever fails here is fetched by itself afterwards, with its own error. */
static void fetch_small_files(struct transfer *transfer, const GPtrArray *files) {
    const struct download *download = transfer->download;
    g_autoptr(GString) names = g_string_new(NULL);
    int64_t size = 0;
    unsigned count = 0;
    for (guint i = 0; i < files->len; i++) {
        const struct release_file *file = files->pdata[i];
        g_autofree char *path = g_build_filename(download->folder, file->hash, NULL);
        if (file->size > SMALL_BYTES || files_size(path) >= 0)
            continue;
        g_string_append_printf(names, "%s\n", file->hash);
        size += file->size;
        count++;
    }
    if (count < 2)
        return;
    g_autoptr(GBytes) input = g_bytes_new(names->str, names->len);
    g_autofree char *from = rclone_path(download->store, STORE_FILES);
    /* So that a store with larger files than were promised cannot fill the disk. */
    g_autofree char *limit =
        g_strdup_printf("--max-transfer=%" PRId64 "B", size + BATCH_SLACK_BYTES);
    const char *options[] = {
        "copy", "--files-from-raw=-", "--no-traverse", "--local-no-preallocate", limit, NULL};
    rclone_run(&(struct rclone_call){.options = options,
                                     .from = from,
                                     .to = download->folder,
                                     .input = input,
                                     .progress = report,
                                     .data = transfer},
               NULL);
}

static bool refuse_as_damaged(const struct release_file *file, GError **error) {
    return refuse(error, "%s is damaged in the store; deploy the folder again with --repair",
                  file->path);
}

static bool append(void *data, const void *bytes, size_t size, GError **error) {
    struct transfer *transfer = data;
    if ((int64_t)size > transfer->file->size - transfer->size)
        return refuse_as_damaged(transfer->file, error);
    if (!files_write_all(transfer->descriptor, bytes, size))
        return files_fail(error, "save", transfer->file->path);
    transfer->size += (int64_t)size;
    transfer->done += (int64_t)size;
    report(transfer, 0, 0);
    return true;
}

/* Fetches what follows the first `transfer->size` bytes. */
static bool fetch_rest(struct transfer *transfer, const char *path, GError **error) {
    const struct release_file *file = transfer->file;
    transfer->descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (transfer->descriptor < 0)
        return files_fail(error, "save", file->path);
    g_autofree char *name = g_strconcat(STORE_FILES "/", file->hash, NULL);
    g_autofree char *from = rclone_path(transfer->download->store, name);
    g_autofree char *offset = g_strdup_printf("--offset=%" PRId64, transfer->size);
    bool is_absent = false;
    struct rclone_call call = {.options = (const char *[]){"cat", offset, NULL},
                               .from = from,
                               .output = append,
                               .data = transfer,
                               .is_absent = &is_absent};
    bool ended = transfer->size == file->size || rclone_run(&call, error);
    close(transfer->descriptor);
    if (is_absent || (ended && transfer->size < file->size)) {
        g_clear_error(error);
        return refuse_as(error, ERROR_PASSING, "%s is missing from the store, or is cut short",
                         file->path);
    }
    return ended;
}

static bool fetch_file(struct transfer *transfer, const struct release_file *file, GError **error) {
    g_autofree char *path = g_build_filename(transfer->download->folder, file->hash, NULL);
    int64_t begun = files_size(path);
    transfer->file = file;
    transfer->size = CLAMP(begun, 0, file->size);
    if (!fetch_rest(transfer, path, error))
        return false;
    if (release_file_matches(path, file))
        return true;
    if (unlink(path) < 0)
        return files_fail(error, "remove", path);
    transfer->done -= file->size;
    /* A power cut may have spoilt the part that was here, so the store gets another chance. */
    return begun > 0 ? fetch_file(transfer, file, error) : refuse_as_damaged(file, error);
}

static void count(struct transfer *transfer, const GPtrArray *files) {
    transfer->done = transfer->total = 0;
    for (guint i = 0; i < files->len; i++) {
        const struct release_file *file = files->pdata[i];
        transfer->total += file->size;
        transfer->done += file->size - download_remaining(transfer->download->folder, file);
    }
    report(transfer, 0, 0);
}

bool download_files(const struct download *download, const GPtrArray *files, GError **error) {
    struct transfer transfer = {.download = download};
    count(&transfer, files);
    fetch_small_files(&transfer, files);
    count(&transfer, files);
    for (guint i = 0; i < files->len; i++) {
        if (!fetch_file(&transfer, files->pdata[i], error))
            return false;
    }
    return true;
}
