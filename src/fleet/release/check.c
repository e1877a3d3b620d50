#include "fleet/release/check.h"

#include "base/process.h"
#include "fleet/program.h"
#include "show/files.h"
#include "show/show.h"

#include <string.h>

#define MAX_LINES 200

/* The show is read as if it lay in a folder with a random name. No absolute path then leads into
 * it, and none that leaves by ".." comes back, just as on a box. */
struct bounds {
    const char *folder;
    char *root;
    GHashTable *paths; /* of the release's files and folders */
    GError *error;
    bool has_slide;
    char *absent; /* the first folder of slides that is not there */
};

/* The real path, or NULL if the release may not name it. */
static char *resolve(struct bounds *bounds, const char *path) {
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    size_t length = strlen(bounds->root);
    if (!g_str_has_prefix(plain, bounds->root) || (plain[length] && plain[length] != '/')) {
        if (!bounds->error)
            g_set_error(&bounds->error, SWELTER_ERROR, ERROR_LASTING,
                        "the show names \"%s\", which is outside the folder; put it inside, and "
                        "name it by a relative path",
                        g_str_has_prefix(path, bounds->root) ? path + length + 1 : path);
        return NULL;
    }
    const char *inside = plain + length + (plain[length] == '/');
    char *real = g_build_filename(bounds->folder, inside, NULL);
    if (*inside && !bounds->error && !g_hash_table_contains(bounds->paths, inside) &&
        g_file_test(real, G_FILE_TEST_EXISTS))
        g_set_error(&bounds->error, SWELTER_ERROR, ERROR_LASTING,
                    "the show names \"%s\", but hidden and temporary files are left out of a "
                    "release; rename it",
                    inside);
    return real;
}

static void check_path(struct bounds *bounds, const char *path) {
    if (path)
        g_free(resolve(bounds, path));
}

static struct listing *list_inside(void *bounds, const char *path, enum listing_mode mode) {
    g_autofree char *real = resolve(bounds, path);
    return real ? listing_source_direct(NULL, real, mode) : NULL;
}

static void look_for_slides(struct bounds *bounds, struct show_item item) {
    const struct slide_spec *slide = item.slide;
    if (item.folder && slide == &item.folder->playlist->rest)
        return;
    g_autoptr(Listing) listing =
        slide->path ? list_inside(bounds, slide->path, slide_listing_mode(slide)) : NULL;
    if (listing && listing->is_absent && !bounds->absent)
        bounds->absent = g_path_get_basename(slide->path);
    bounds->has_slide |= !listing || !listing->is_folder;
    for (guint i = 0; listing && i < listing->files->len; i++) {
        const char *path = listing_path(listing, i);
        bounds->has_slide |= !file_map_kinds(path) && !file_is_named(path, "txt md yaml yml");
    }
}

static void check_item(void *bounds, struct show_item item) {
    if (item.slide) {
        look_for_slides(bounds, item);
        for (int kind = 0; kind < MAP_KIND_COUNT; kind++)
            check_path(bounds, item.slide->maps[kind].path);
    }
    if (item.overlay) {
        struct overlay_files files = overlay_files(item.overlay);
        for (const char **path = files.paths; *path; path++)
            check_path(bounds, *path);
    }
}

static void check_paths(struct bounds *bounds, const struct show *show) {
    show_visit(show, check_item, bounds);
    for (size_t i = 0; i < show->sources.count; i++) {
        const struct source_spec *source = &show->sources.items[i];
        check_path(bounds, source->path);
        /* With a url of its own, a release could otherwise send the box's secrets away. */
        check_path(bounds, source->header_file);
        check_path(bounds, source->ca);
    }
}

/* What is not there now will never be, since a release does not change. */
static bool check_content(const struct bounds *bounds, bool is_loaded, GError **error) {
    if (!is_loaded)
        return refuse(error, "its config cannot be read");
    if (bounds->absent)
        return refuse(error, "the show names the folder \"%s\", which is not there",
                      bounds->absent);
    if (!bounds->has_slide)
        return refuse(error, "it has no slide to play; give the folder that has "
                             "swelter.yaml or the pictures directly in it");
    return true;
}

/* `later` gets a fault that counts only if `swelter check`, which says more, finds none. */
static bool check_bounds(const char *folder, const struct manifest *manifest, GError **later,
                         GError **error) {
    g_autofree char *random = g_uuid_string_random();
    g_autofree char *root = g_strconcat("/", random, NULL);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < manifest->folders->len; i++)
        g_hash_table_add(paths, manifest->folders->pdata[i]);
    for (guint i = 0; i < manifest->files->len; i++)
        g_hash_table_add(paths, manifest_file(manifest, i)->path);
    struct bounds bounds = {.folder = folder, .root = root, .paths = paths};
    g_autofree char *path = g_build_filename(root, manifest->config, NULL);
    g_autoptr(Listing) config = list_inside(&bounds, path, LIST_CONFIG);
    g_autoptr(GPtrArray) problems = problems_create();
    struct show *show = show_from_listing(
        path, config, (struct show_parts){.list = list_inside, .data = &bounds}, problems);
    if (show)
        check_paths(&bounds, show);
    check_content(&bounds, show && (show->text || !manifest->config), later);
    g_free(bounds.absent);
    show_unref(show);
    if (bounds.error)
        g_propagate_error(error, bounds.error);
    return !bounds.error;
}

struct findings {
    char *prefix;
    GPtrArray *said;
    char *first_error;
    unsigned errors;
};

static bool take_line(void *data, const char *line) {
    struct findings *findings = data;
    g_autoptr(GString) text = g_string_new(line);
    g_string_replace(text, findings->prefix, "", 0);
    if (!strstr(text->str, ": warning: ") && findings->errors++ == 0)
        findings->first_error = g_utf8_make_valid(text->str, -1);
    if (findings->said && findings->said->len < MAX_LINES)
        g_ptr_array_add(findings->said, g_strdup(text->str));
    return true;
}

static bool run_check(const char *folder, const struct manifest *manifest, GPtrArray *said,
                      GError **error) {
    g_autofree char *built = process_program_path("cli", "swelter");
    g_autofree char *show = g_build_filename(folder, manifest->config, NULL);
    g_autofree char *prefix = g_strconcat(folder, "/", NULL);
    struct findings findings = {.prefix = prefix, .said = said};
    const char *arguments[] = {process_is_installed("cli", "swelter") ? built : "swelter", "check",
                               "--every-file", show, NULL};
    /* It says nothing until it has opened every file. */
    usec patience = process_time_limit() * (manifest->files->len + 10);
    int status = program_run(
        &(struct program){
            .arguments = arguments, .line = take_line, .data = &findings, .patience = patience},
        error);
    g_autofree char *first = findings.first_error;
    if (status > 0 && findings.errors > 1)
        return refuse(error, "%s (and %u more)", first, findings.errors - 1);
    if (status > 0)
        return refuse(error, "%s", first ? first : "swelter check failed");
    return status == 0;
}

bool release_check(const char *folder, const struct manifest *manifest, GPtrArray *said,
                   GError **error) {
    g_autoptr(GError) later = NULL;
    if (manifest->files->len == 0)
        return refuse(error, "the folder has no files");
    if (!check_bounds(folder, manifest, &later, error) || !run_check(folder, manifest, said, error))
        return false;
    if (later)
        return refuse(error, "%s", later->message);
    return true;
}
