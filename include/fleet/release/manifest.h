/* What a release is made of. The store has
 *
 *   releases/ID.json   the manifest; ID is the SHA-256 of its text
 *   files/HASH         each file's content, named by its SHA-256
 */
#pragma once

#include "fleet/files.h"

/* As much of a release's id as people see. */
#define SHORT_ID_LENGTH 12
#define MANIFEST_MAX_BYTES ((size_t)8 << 20)
#define MANIFEST_MAX_ENTRIES 20000
#define STORE_FILES "files"

struct release_file {
    char *path;
    char hash[HASH_LENGTH + 1];
    int64_t size;
    int64_t changed; /* seconds since 1970 */
};

struct manifest {
    char *config;       /* one of the files; NULL if the folder itself is the show */
    GPtrArray *folders; /* their paths, each after that of its parent */
    GArray *files;
};

/* Called often, with counts of bytes. */
typedef void release_progress(void *data, int64_t done, int64_t total);

struct manifest *manifest_create(void);
void manifest_destroy(struct manifest *manifest);
typedef struct manifest Manifest;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_destroy)

static inline struct release_file *manifest_file(const struct manifest *manifest, guint index) {
    return &g_array_index(manifest->files, struct release_file, index);
}

GBytes *manifest_dump(const struct manifest *manifest);
/* Reads it. Refuses a text whose hash is not `id`, and any path that could lead outside the
 * release. */
struct manifest *manifest_verify(GBytes *text, const char *id, GError **error);
/* Its name in the store. The caller frees it. */
char *manifest_store_name(const char *id);

/* Whether `path` is a plain file with the content of `file`. */
bool release_file_matches(const char *path, const struct release_file *file);

/* `text` may be NULL. */
bool release_is_hash(const char *text);
bool release_check_path(const char *path, GError **error);
