#include "fleet/release/manifest.h"

#include "base/problem.h"
#include "base/text.h"

#include <jansson.h>
#include <string.h>

#define FORMAT 1
#define MAX_PATH_BYTES 1024
#define MAX_NAME_BYTES 255
#define MAX_DEPTH 32
#define MAX_FILE_BYTES (INT64_C(1) << 40)

bool release_is_hash(const char *text) {
    return text && strlen(text) == HASH_LENGTH && strspn(text, "0123456789abcdef") == HASH_LENGTH;
}

static const char *why_not_a_path(const char *path) {
    if (!g_utf8_validate(path, -1, NULL))
        return "is not UTF-8";
    if (strlen(path) > MAX_PATH_BYTES)
        return "is longer than " G_STRINGIFY(MAX_PATH_BYTES) " bytes";
    for (const char *at = path; *at; at++) {
        if (g_ascii_iscntrl(*at))
            return "has a control character";
    }
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    if (!*names)
        return "is empty";
    for (char **name = names; *name; name++) {
        if (!**name || g_str_equal(*name, ".") || g_str_equal(*name, ".."))
            return "is not a plain path inside the release";
        if (strlen(*name) > MAX_NAME_BYTES)
            return "has a part of more than " G_STRINGIFY(MAX_NAME_BYTES) " bytes";
    }
    return g_strv_length(names) > MAX_DEPTH ? "is more than " G_STRINGIFY(MAX_DEPTH) " folders deep"
                                            : NULL;
}

bool release_check_path(const char *path, GError **error) {
    const char *why = why_not_a_path(path);
    if (!why)
        return true;
    g_autofree char *start = g_strndup(path, MAX_NAME_BYTES);
    g_autofree char *printable = text_printable(start);
    return refuse(error, "the name \"%s\" %s", printable, why);
}

static void clear_file(void *file) {
    g_free(((struct release_file *)file)->path);
}

struct manifest *manifest_create(void) {
    struct manifest *manifest = g_new(struct manifest, 1);
    *manifest = (struct manifest){.folders = g_ptr_array_new_with_free_func(g_free),
                                  .files = g_array_new(FALSE, FALSE, sizeof(struct release_file))};
    g_array_set_clear_func(manifest->files, clear_file);
    return manifest;
}

void manifest_destroy(struct manifest *manifest) {
    g_free(manifest->config);
    g_ptr_array_unref(manifest->folders);
    g_array_unref(manifest->files);
    g_free(manifest);
}

char *manifest_store_name(const char *id) {
    return g_strconcat("releases/", id, ".json", NULL);
}

GBytes *manifest_dump(const struct manifest *manifest) {
    json_t *folders = json_array(), *files = json_array();
    for (guint i = 0; i < manifest->folders->len; i++)
        json_array_append_new(folders, json_string(manifest->folders->pdata[i]));
    for (guint i = 0; i < manifest->files->len; i++) {
        const struct release_file *file = manifest_file(manifest, i);
        json_array_append_new(files, json_pack("{s:s, s:s, s:I, s:I}", "path", file->path, "sha256",
                                               file->hash, "size", (json_int_t)file->size,
                                               "changed", (json_int_t)file->changed));
    }
    json_auto_t *root = json_pack("{s:i, s:s*, s:o, s:o}", "format", FORMAT, "config",
                                  manifest->config, "folders", folders, "files", files);
    char *text = json_dumps(root, JSON_COMPACT);
    return g_bytes_new_take(text, strlen(text));
}

enum entry_kind { ENTRY_FOLDER = 1, ENTRY_FILE };

static enum entry_kind kind_of(GHashTable *entries, const char *path) {
    return (enum entry_kind)GPOINTER_TO_INT(g_hash_table_lookup(entries, path));
}

static bool add_entry(GHashTable *entries, const char *path, enum entry_kind kind, GError **error) {
    if (!release_check_path(path, error))
        return false;
    g_autofree char *parent = g_path_get_dirname(path);
    if (strchr(path, '/') && kind_of(entries, parent) != ENTRY_FOLDER)
        return refuse(error, "\"%s\" is in no folder of the release", path);
    if (!g_hash_table_insert(entries, (char *)path, GINT_TO_POINTER(kind)))
        return refuse(error, "\"%s\" is there twice", path);
    return true;
}

static bool read_file(struct manifest *manifest, json_t *item, GHashTable *entries,
                      GError **error) {
    const char *path = NULL, *hash = NULL;
    json_int_t size = 0, changed = 0;
    /* Strictly, so that a link or a mode is refused and not passed over. */
    if (json_unpack(item, "{s:s, s:s, s:I, s:I !}", "path", &path, "sha256", &hash, "size", &size,
                    "changed", &changed) < 0 ||
        !release_is_hash(hash) || size < 0 || size > MAX_FILE_BYTES)
        return refuse(error, "entry %u is not a plain file with a size and a checksum",
                      manifest->files->len + 1);
    if (!add_entry(entries, path, ENTRY_FILE, error))
        return false;
    struct release_file file = {.path = g_strdup(path), .size = size, .changed = changed};
    g_strlcpy(file.hash, hash, sizeof file.hash);
    g_array_append_val(manifest->files, file);
    return true;
}

static bool read_manifest(struct manifest *manifest, json_t *root, GError **error) {
    json_t *folders = NULL, *files = NULL;
    const char *config = NULL;
    if (json_integer_value(json_object_get(root, "format")) > FORMAT)
        return refuse(error, "it is of a newer format; upgrade swelter-fleet on this box");
    int format = 0;
    if (json_unpack(root, "{s:i, s?s, s:o, s:o}", "format", &format, "config", &config, "folders",
                    &folders, "files", &files) < 0 ||
        format != FORMAT || !json_is_array(folders) || !json_is_array(files))
        return refuse(error, "it is malformed");
    if (json_array_size(folders) + json_array_size(files) > MANIFEST_MAX_ENTRIES)
        return refuse(error, "it has more than %d files and folders", MANIFEST_MAX_ENTRIES);
    g_autoptr(GHashTable) entries = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(folders); i++) {
        const char *path = json_string_value(json_array_get(folders, i));
        if (!add_entry(entries, path ? path : "", ENTRY_FOLDER, error))
            return false;
        g_ptr_array_add(manifest->folders, g_strdup(path));
    }
    for (size_t i = 0; i < json_array_size(files); i++) {
        if (!read_file(manifest, json_array_get(files, i), entries, error))
            return false;
    }
    if (config && kind_of(entries, config) != ENTRY_FILE)
        return refuse(error, "its config is none of its files");
    manifest->config = g_strdup(config);
    return true;
}

struct manifest *manifest_verify(GBytes *text, const char *id, GError **error) {
    g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, text);
    if (!g_str_equal(hash, id)) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "the manifest does not match its checksum; deploy the folder again");
        return NULL;
    }
    json_auto_t *root = json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text),
                                   JSON_REJECT_DUPLICATES, NULL);
    struct manifest *manifest = manifest_create();
    if (read_manifest(manifest, root, error))
        return manifest;
    manifest_destroy(manifest);
    g_prefix_error(error, "the manifest: ");
    return NULL;
}

bool release_file_matches(const char *path, const struct release_file *file) {
    char hash[HASH_LENGTH + 1] = "";
    return files_size(path) == file->size && files_hash(path, hash, NULL) &&
           g_str_equal(hash, file->hash);
}
