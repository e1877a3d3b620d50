#include "web/manage/holdings.h"

#include "web/content/slides.h"
#include "web/manage/menu.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_DEPTH 32

/* NULL unless it lies in the folder. */
static const char *path_from(const char *folder, const char *path) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static void add_path(GPtrArray *paths, const char *path) {
    if (path)
        g_ptr_array_add(paths, g_canonicalize_filename(path, NULL));
}

static void add_need(void *paths, const char *path, enum listing_mode mode) {
    add_path(paths, path);
}

static void add_if_config(void *path, void *text, void *paths) {
    if (!g_str_has_suffix(path, "/" PLAYLIST_NAME))
        add_path(paths, path);
}

static void find_paths(struct holdings *holdings, const struct settings *settings,
                       const char *state) {
    const struct show *show = settings->live->show;
    add_path(holdings->private, state);
    add_path(holdings->private, settings->path);
    add_path(holdings->private, show->text ? show->path : NULL);
    g_hash_table_foreach(show->parts, add_if_config, holdings->private);
    playlist_find_needs(show, add_need, holdings->named);
    for (size_t i = 0; i < show->sources.count; i++) {
        add_path(holdings->private, show->sources.items[i].header_file);
        add_path(holdings->private, show->sources.items[i].ca);
        add_path(holdings->named, show->sources.items[i].path);
    }
}

static bool is_private(const struct holdings *holdings, const char *path) {
    for (guint i = 0; i < holdings->private->len; i++) {
        const char *other = holdings->private->pdata[i];
        if (g_str_equal(other, path) || path_from(other, path))
            return true;
    }
    return false;
}

static bool is_held(const struct holdings *holdings, const char *path) {
    for (guint i = 0; i < holdings->items->len; i++) {
        const struct holding *item = holdings_at(holdings, i);
        const char *relative = path_from(item->path, path);
        if (g_str_equal(item->path, path) || (relative && holdings_allow(holdings, item, relative)))
            return true;
    }
    return false;
}

static void clear_holding(void *holding) {
    g_free(((struct holding *)holding)->path);
}

struct holdings *holdings_find(const struct settings *settings, const char *state) {
    const struct live_show *live = settings->live;
    struct holdings holdings = {.items = g_array_new(FALSE, FALSE, sizeof(struct holding)),
                                .private = g_ptr_array_new_with_free_func(g_free),
                                .named = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(holdings.items, clear_holding);
    find_paths(&holdings, settings, state);
    g_autofree char *side = settings_side_folder(settings);
    for (guint i = 0; i < live->folders->len; i++) {
        const struct show_folder *folder = live->folders->pdata[i];
        if (!show_folder_why_not(folder) && g_strcmp0(folder->path, side) != 0)
            g_array_append_val(holdings.items,
                               ((struct holding){.path = g_strdup(folder->path),
                                                 .is_recursive = folder->spec->recursive}));
    }
    g_autofree char *above = side ? g_path_get_dirname(side) : NULL;
    if (side && folder_is_writable(g_file_test(side, G_FILE_TEST_EXISTS) ? side : above))
        g_array_append_val(holdings.items,
                           ((struct holding){.path = g_strdup(side), .is_side = true}));
    g_autoptr(GPtrArray) menus = menu_list(live);
    for (guint i = 0; i < menus->len; i++) {
        const struct source_spec *source = menus->pdata[i];
        g_autofree char *path =
            menu_why_not(source) ? NULL : g_canonicalize_filename(source->path, "/");
        if (path && !is_held(&holdings, path) && !is_private(&holdings, path))
            g_array_append_val(holdings.items,
                               ((struct holding){.path = g_strdup(path), .menu = source->name}));
    }
    return g_memdup2(&holdings, sizeof holdings);
}

void holdings_destroy(struct holdings *holdings) {
    if (!holdings)
        return;
    g_ptr_array_unref(holdings->named);
    g_ptr_array_unref(holdings->private);
    g_array_unref(holdings->items);
    g_free(holdings);
}

bool holdings_allow(const struct holdings *holdings, const struct holding *folder,
                    const char *relative) {
    g_auto(GStrv) parts = g_strsplit(relative, "/", MAX_DEPTH + 1);
    if (!*parts || g_strv_length(parts) > MAX_DEPTH)
        return false;
    for (char **part = parts; *part; part++) {
        bool is_hidden = **part == '.' && (part > parts || !g_str_equal(*part, OVERLAY_COPIES));
        if (!**part || is_hidden || strlen(*part) > NAME_MAX)
            return false;
    }
    g_autofree char *path = g_build_filename(folder->path, relative, NULL);
    for (guint i = 0; i < holdings->items->len; i++) {
        const char *inner = holdings_at(holdings, i)->path;
        if (path_from(folder->path, inner) && (g_str_equal(inner, path) || path_from(inner, path)))
            return false;
    }
    return !is_private(holdings, path);
}

int holdings_open_parent(int folder, const char *relative, bool create, const char **name,
                         GError **error) {
    int fd = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        content_refuse_errno(error, relative);
    for (const char *end = NULL; fd >= 0 && (end = strchr(relative, '/')); relative = end + 1) {
        g_autofree char *part = g_strndup(relative, (size_t)(end - relative));
        g_auto(Descriptor) outer = fd;
        fd = folder_open_child(outer, part, create, error);
    }
    *name = relative;
    return fd;
}

struct walk {
    const struct holdings *holdings;
    const struct holding *folder;
    GPtrArray *files;
    GHashTable *seen;
    uint64_t bytes;
};

static void add_entries(struct walk *walk, int fd, const char *prefix);

static void add_entry(struct walk *walk, int fd, const char *name, const char *relative) {
    struct stat status;
    if (g_hash_table_contains(walk->seen, relative) ||
        !holdings_allow(walk->holdings, walk->folder, relative) ||
        fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return;
    if (S_ISREG(status.st_mode)) {
        char *kept = g_strdup(relative);
        g_ptr_array_add(walk->files, kept);
        g_hash_table_add(walk->seen, kept);
        walk->bytes += (uint64_t)status.st_size;
    } else if (S_ISDIR(status.st_mode) && walk->folder->is_recursive) {
        g_auto(Descriptor) inner = folder_open_child(fd, name, false, NULL);
        g_autofree char *prefix = g_strconcat(relative, "/", NULL);
        add_entries(walk, inner, prefix);
    }
}

static void add_entries(struct walk *walk, int fd, const char *prefix) {
    g_autoptr(GPtrArray) names = folder_list(fd);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *relative = g_strconcat(prefix, names->pdata[i], NULL);
        add_entry(walk, fd, names->pdata[i], relative);
    }
}

GPtrArray *holdings_list(const struct holdings *holdings, const struct holding *folder,
                         uint64_t *bytes) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    struct walk walk = {.holdings = holdings,
                        .folder = folder,
                        .files = g_ptr_array_new_with_free_func(g_free),
                        .seen = seen,
                        .bytes = 0};
    g_auto(Descriptor) fd = folder_open(folder->path, false, NULL);
    add_entries(&walk, fd, "");
    /* Such as a logo in a subfolder. */
    for (guint i = 0; i < holdings->named->len; i++) {
        const char *relative = path_from(folder->path, holdings->named->pdata[i]), *name = NULL;
        g_auto(Descriptor) parent = relative && strchr(relative, '/')
                                        ? holdings_open_parent(fd, relative, false, &name, NULL)
                                        : -1;
        if (parent >= 0)
            add_entry(&walk, parent, name, relative);
    }
    if (bytes)
        *bytes = walk.bytes;
    return walk.files;
}
