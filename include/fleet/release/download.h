/* Brings a release's contents from the store into a folder where each is named by its hash. */
#pragma once

#include "fleet/release/manifest.h"

struct download {
    const char *store, *folder;
    release_progress *progress;
    void *data;
};

/* Makes the folder, which is named by its release's id. Those beside it are removed, after giving
 * it what `manifest` has a use for, unless their ids are in `pending`. */
bool download_prepare(const char *folder, const struct manifest *manifest,
                      const char *const *pending, GError **error);
/* The bytes of `file` that are not in the folder yet. */
int64_t download_remaining(const char *folder, const struct release_file *file);
/* `files` are of struct release_file, with no content twice. What has been begun is resumed, and
 * everything is verified. A file that is damaged in the store is a lasting error. */
bool download_files(const struct download *download, const GPtrArray *files, GError **error);
