/* A deletion is a folder named by its time. It has the files by number, and a record of their names
 * and of the slide's entry and place. */
#include "web/content/trash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RECORD_NAME "record.yaml"

struct usage {
    const struct slides *slides;
    GHashTable *names; /* from the folder */
};

static void note_use(const struct usage *usage, const char *path) {
    char *name = slides_relative(usage->slides, path);
    if (name)
        g_hash_table_add(usage->names, name);
}

static void note_item(void *usage, struct show_item item) {
    struct overlay_files files =
        item.overlay ? overlay_files(item.overlay) : (struct overlay_files){0};
    for (const char **path = files.paths; *path; path++)
        note_use(usage, *path);
    for (int kind = 0; item.slide && kind < MAP_KIND_COUNT; kind++)
        note_use(usage, item.slide->maps[kind].path);
    note_use(usage, item.slide ? item.slide->path : NULL);
}

static void note_files(const struct usage *usage, const struct slide *slide) {
    g_autoptr(GPtrArray) paths = slides_files(usage->slides, slide);
    for (guint i = 0; i < paths->len; i++)
        note_use(usage, paths->pdata[i]);
}

/* The clip of a Live Photo would start to play once its picture had gone. */
static bool is_sidecar(const char *name, const char *picture) {
    g_autofree char *stem = file_stem(name), *own_stem = file_stem(picture);
    g_autofree char *owner = file_map_kinds(name) ? file_stem(stem) : g_strdup(stem);
    if (file_is_named(name, "mov"))
        return file_is_named(picture, "jpg jpeg heic heif") &&
               g_ascii_strcasecmp(stem, own_stem) == 0;
    return (file_map_kinds(name) || file_is_named(name, "txt xmp aae")) &&
           (g_str_equal(owner, picture) || g_str_equal(owner, own_stem));
}

static void note_sidecars(const struct usage *usage, const char *picture) {
    g_auto(Descriptor) parent = folder_open_parent(usage->slides->fd, picture, NULL);
    g_autoptr(GPtrArray) names = parent < 0 ? g_ptr_array_new() : folder_list(parent);
    g_autofree char *base = g_path_get_basename(picture);
    int prefix = (int)(strlen(picture) - strlen(base));
    for (guint i = 0; i < names->len; i++) {
        if (is_sidecar(names->pdata[i], base))
            g_hash_table_add(usage->names,
                             g_strdup_printf("%.*s%s", prefix, picture, (char *)names->pdata[i]));
    }
}

static bool exists(int folder, const char *relative) {
    g_auto(Descriptor) parent = folder_open_parent(folder, relative, NULL);
    g_autofree char *base = g_path_get_basename(relative);
    return parent >= 0 && folder_has(parent, base);
}

/* Escaped as in an address, since a name need not be text. */
static struct tree *list_unused(const struct slides *slides, const struct slide *slide,
                                const struct show *after) {
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) others = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct usage by_others = {slides, others};
    note_files(&(struct usage){slides, own}, slide);
    if (slide->file && slide->kind != SLIDE_TABLE)
        note_sidecars(&(struct usage){slides, own}, slide->file);
    show_visit(after, note_item, &by_others);
    for (size_t i = 0; i < after->sources.count; i++)
        note_use(&by_others, after->sources.items[i].path);
    for (size_t i = 0; i < slides->count; i++) {
        if (&slides->items[i] != slide)
            note_files(&by_others, &slides->items[i]);
    }
    struct tree *unused = tree_create(TREE_LIST, false);
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(own, NULL);
    for (const char **name = names; *name; name++) {
        g_autofree char *escaped = g_uri_escape_string(*name, "/ ", TRUE);
        if (!g_hash_table_contains(others, *name) && exists(slides->fd, *name))
            tree_add(unused, tree_text(escaped));
    }
    return unused;
}

static char *name_at(const struct tree *files, guint place) {
    const char *escaped = ((const struct tree *)files->items->pdata[place])->text;
    char *name = g_uri_unescape_string(escaped, NULL);
    return name ? name : g_strdup("");
}

static bool move_file(int folder, const char *relative, int deletion, guint number, bool back,
                      GError **error) {
    g_auto(Descriptor) parent = folder_open_parent(folder, relative, error);
    g_autofree char *base = g_path_get_basename(relative), *kept = g_strdup_printf("%u", number);
    if (parent < 0)
        return false;
    int result =
        back ? renameat(deletion, kept, parent, base) : renameat(parent, base, deletion, kept);
    if (result != 0 || fsync(parent) != 0 || fsync(deletion) != 0)
        return content_refuse_errno(error, base);
    return true;
}

/* All or none. */
static bool move_files(int folder, const struct tree *files, int deletion, bool back,
                       GError **error) {
    guint moved = 0;
    for (; moved < files->items->len; moved++) {
        g_autofree char *name = name_at(files, moved);
        if (!move_file(folder, name, deletion, moved, back, error))
            break;
    }
    for (guint i = 0; moved < files->items->len && i < moved; i++) {
        g_autofree char *name = name_at(files, i);
        move_file(folder, name, deletion, i, !back, NULL);
    }
    return moved == files->items->len;
}

static bool has_file(const struct tree *files, const char *file) {
    bool found = false;
    for (guint i = 0; !found && i < files->items->len; i++) {
        g_autofree char *name = name_at(files, i);
        found = g_str_equal(name, file);
    }
    return found;
}

static struct tree *begin_record(const struct slides *slides, const struct slide *slide) {
    struct tree *record = tree_create(TREE_MAP, false);
    tree_set(record, "place", tree_number((double)(slide - slides->items), ""));
    if (slide->node)
        tree_set(record, "slide", tree_ref(slide->node));
    else if (g_utf8_validate(slide->file, -1, NULL))
        tree_set(record, "slide", tree_word(slide->file));
    /* While the playlist stays as it is, a file that it left out finds its own place. */
    if (!slide->node)
        tree_set(record, "unlisted_in", tree_text(slides->version));
    return record;
}

char *trash_slide(struct slides *slides, struct slide *slide, GError **error) {
    bool was_listed = slide->node != NULL;
    g_autoptr(Tree) record = begin_record(slides, slide);
    slides_remove(slides, slide);
    g_autoptr(Slides) changed = slides_try(slides, error);
    if (!changed)
        return NULL;
    struct tree *files = list_unused(slides, slide, changed->live->show);
    tree_set(record, "files", files);
    if (!was_listed && !has_file(files, slide->file)) {
        g_set_error(error, CONTENT_ERROR, CONTENT_IN_USE,
                    "The config uses this file too, so it can only be switched off.");
        return NULL;
    }
    g_autofree char *undo = g_strdup_printf("%" G_GINT64_FORMAT "-%08x",
                                            g_get_real_time() / G_USEC_PER_SEC, g_random_int());
    g_autoptr(GBytes) text = tree_write(record, error);
    g_auto(Descriptor) trash = text ? folder_open_child(slides->fd, TRASH_NAME, true, error) : -1;
    g_auto(Descriptor) deletion = trash < 0 ? -1 : folder_open_child(trash, undo, true, error);
    if (deletion < 0 || !folder_write(deletion, RECORD_NAME, text, NULL, error) ||
        !move_files(slides->fd, files, deletion, false, error))
        return NULL;
    if (!was_listed || slides_save(slides, changed, error))
        return g_steal_pointer(&undo);
    if (move_files(slides->fd, files, deletion, true, NULL))
        folder_remove(trash, undo);
    return NULL;
}

static bool check_names_free(int folder, const struct tree *files, GError **error) {
    for (guint i = 0; i < files->items->len; i++) {
        g_autofree char *name = name_at(files, i);
        if (exists(folder, name))
            return content_refuse(error, CONTENT_CONFLICT,
                                  "Another file is named %s now. Delete that one first.", name);
    }
    return true;
}

bool trash_undo(struct slides *slides, const char *undo, GError **error) {
    g_auto(Descriptor) trash = folder_open_child(slides->fd, TRASH_NAME, false, NULL);
    g_auto(Descriptor) deletion = trash < 0 ? -1 : folder_open_child(trash, undo, false, NULL);
    g_autoptr(GBytes) text =
        deletion < 0 ? NULL : folder_read(deletion, RECORD_NAME, CONFIG_MAX_BYTES, NULL);
    g_autoptr(Tree) record = text ? tree_parse(text, NULL, NULL) : NULL;
    const struct tree *files = tree_get(record, "files");
    const char *place = tree_get_text(record, "place");
    if (!files || !place)
        return content_refuse(error, CONTENT_NOT_FOUND, "That can no longer be put back.");
    struct tree *node = tree_get(record, "slide");
    bool needs_entry =
        node && g_strcmp0(tree_get_text(record, "unlisted_in"), slides->version) != 0;
    if (needs_entry)
        slides_insert(slides, strtoul(place, NULL, 10), tree_ref(node));
    g_autoptr(Slides) changed = slides_try(slides, error);
    if (!changed || !check_names_free(slides->fd, files, error) ||
        !move_files(slides->fd, files, deletion, true, error))
        return false;
    if (needs_entry && !slides_save(slides, changed, error)) {
        move_files(slides->fd, files, deletion, false, NULL);
        return false;
    }
    folder_remove(trash, undo);
    return true;
}
