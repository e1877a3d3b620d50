#include "web/content/slides.h"

#include <fcntl.h>
#include <string.h>

#define MAX_COPY_BYTES ((size_t)32 << 20)

/* No file is opened, so a PDF is one slide, and files that go by age go by when they changed. */
static int one_page(void *data, const char *path) {
    return 1;
}

static void no_facts(void *data, struct file_facts *files, size_t count) {
}

char *slides_relative(const struct slides *slides, const char *path) {
    if (!path || !slides->folder->path)
        return NULL;
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    size_t length = strlen(slides->folder->path);
    bool is_inside = g_str_has_prefix(plain, slides->folder->path) && plain[length] == '/';
    return is_inside ? g_strdup(plain + length + 1) : NULL;
}

const char *slides_original(const struct slides *slides, const char *relative) {
    return g_hash_table_lookup(slides->copies, relative);
}

const struct slide_spec *slides_defaults(const struct slides *slides) {
    return &slides->folder->spec->playlist->rest;
}

const struct source_spec *slides_source(const struct slides *slides,
                                        const struct table_spec *table) {
    const struct source_list *sources = &slides->live->show->sources;
    g_autofree char *first = table ? g_strndup(table->source, strcspn(table->source, ".")) : NULL;
    g_autofree char *wanted = first ? name_fold(first) : NULL;
    for (size_t i = 0; wanted && i < sources->count; i++) {
        g_autofree char *name = name_fold(sources->items[i].name);
        if (g_str_equal(name, wanted))
            return &sources->items[i];
    }
    return NULL;
}

static void add_path(GPtrArray *paths, const char *path) {
    if (path)
        g_ptr_array_add(paths, (void *)path);
}

GPtrArray *slides_files(const struct slides *slides, const struct slide *slide) {
    const struct entry *entry = slide->entry;
    GPtrArray *paths = g_ptr_array_new();
    add_path(paths, entry->path);
    add_path(paths, entry->caption);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++)
        add_path(paths, entry->maps[kind].path);
    for (size_t i = 0; i < entry->spec->overlays.count; i++) {
        const struct overlay_spec *overlay = &entry->spec->overlays.items[i];
        const struct source_spec *source = slides_source(slides, overlay->table);
        struct overlay_files files = overlay_files(overlay);
        add_path(paths, source ? source->path : NULL);
        for (const char **path = files.paths; *path; path++)
            add_path(paths, *path);
    }
    return paths;
}

/* A picture from the defaults is only the slide's background. */
static bool has_own_picture(const struct slide *slide) {
    const struct tree *node = slide->node;
    return slide->entry->path && (!node || node->kind == TREE_SCALAR || tree_get(node, "image") ||
                                  tree_get(node, "video"));
}

static void classify(const struct slides *slides, struct slide *slide) {
    const char *path = slide->entry->path;
    const struct source_spec *source = slides_source(slides, slide->entry->spec->table);
    if (source) {
        slide->kind = SLIDE_TABLE;
        path = source->path;
    } else if (!has_own_picture(slide)) {
        slide->kind = SLIDE_TEXT;
        path = NULL;
    } else {
        slide->kind = file_is_named_like_clip(path) ? SLIDE_CLIP
                      : file_is_named(path, "pdf")  ? SLIDE_DOCUMENT
                                                    : SLIDE_PICTURE;
    }
    slide->file =
        path && !slides->folder->path ? g_path_get_basename(path) : slides_relative(slides, path);
}

static char *first_id(const struct slide *slide) {
    const char *kept = tree_get_text(slide->node, "x_id");
    if (kept && g_regex_match_simple("^[a-z0-9-]{1,60}\\z", kept, 0, 0))
        return g_strdup(kept);
    if (slide->file)
        return content_id(slide->file, slide->file);
    /* Its name may be made from its place, which changes. */
    g_autoptr(GBytes) text = slide->node ? tree_write(slide->node, NULL) : NULL;
    g_autofree char *key = text ? content_version(text) : g_strdup(slide->entry->name);
    return content_id("slide", key);
}

static char *unique_id(const struct slide *slide, GHashTable *taken) {
    g_autofree char *first = first_id(slide);
    char *id = g_strdup(first);
    for (int number = 2; g_hash_table_contains(taken, id); number++) {
        g_free(id);
        id = g_strdup_printf("%s-%d", first, number);
    }
    g_hash_table_add(taken, id);
    return id;
}

static void find_slides(struct slides *slides) {
    const struct show_folder *folder = slides->folder;
    struct file_source source = {
        .list = listing_source_direct, .count_pages = one_page, .find_facts = no_facts};
    slides->playlist = playlist_build(slides->live->show, folder->list, &source);
    slides->items = g_new0(struct slide, slides->playlist->slide_count + 1);
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    const struct folder_playlist *own = folder->spec ? folder->spec->playlist : NULL;
    for (size_t i = 0; own && i < MIN(own->listed.count, slides->list->items->len); i++)
        g_hash_table_insert(nodes, &own->listed.items[i], slides->list->items->pdata[i]);
    for (size_t i = 0; i < slides->playlist->slide_count; i++) {
        const struct entry *entry = &slides->playlist->entries[i];
        struct slide slide = {.entry = entry, .node = g_hash_table_lookup(nodes, entry->spec)};
        if (own && !slide.node && entry->spec != &own->rest)
            continue;
        classify(slides, &slide);
        slide.id = unique_id(&slide, ids);
        slides->items[slides->count++] = slide;
    }
}

static bool refuse_playlist(const struct live_show *live, const char *folder, GError **error) {
    const struct problem *found = problems_first_error(live->problems);
    g_autofree char *own = g_build_filename(folder, PLAYLIST_NAME, NULL);
    for (guint i = live->problems->len; i > 0; i--) {
        const struct problem *problem = live->problems->pdata[i - 1];
        if (problem->severity == SEVERITY_ERROR && g_strcmp0(problem->file, own) == 0)
            found = problem;
    }
    return content_refuse(error, CONTENT_BROKEN_PLAYLIST, PLAYLIST_NAME ", line %d: %s",
                          found ? found->place.line : 1, found ? found->message : "unreadable");
}

/* Both readers get the same bytes, whatever happens to the file meanwhile. */
static struct slides *read_text(const struct live_show *live, const struct show_folder *folder,
                                GBytes *text, GError **error) {
    g_autoptr(Slides) slides = g_memdup2(&(struct slides){.fd = -1}, sizeof(struct slides));
    slides->text = g_bytes_ref(text);
    slides->version = content_version(text);
    slides->copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    slides->live = live_show_try(live, folder, text, error);
    slides->folder = slides->live ? live_show_find(slides->live, folder->id, error) : NULL;
    if (!slides->folder)
        return NULL;
    if (slides->folder->spec && !slides->folder->spec->playlist) {
        refuse_playlist(slides->live, slides->folder->spec->path, error);
        return NULL;
    }
    g_autoptr(Tree) root = tree_parse(text, &slides->has_comments, error);
    if (!root)
        return NULL;
    slides->root = tree_copy_map(root);
    slides->list = tree_copy_list(tree_get(root, "slides"));
    slides->root->is_flow = slides->list->is_flow = false;
    if (slides->root->items->len == 0)
        tree_set(slides->root, "format", tree_word("1"));
    tree_set(slides->root, "slides", tree_ref(slides->list));
    find_slides(slides);
    return g_steal_pointer(&slides);
}

struct slides *slides_read(const struct live_show *live, const struct show_folder *folder, int fd,
                           GError **error) {
    g_auto(Descriptor) own = fd;
    g_autoptr(GBytes) nothing = g_bytes_new_static("", 0);
    g_autoptr(GError) broken = NULL;
    g_autoptr(GBytes) text =
        fd < 0 ? g_bytes_ref(nothing) : folder_read(fd, PLAYLIST_NAME, CONFIG_MAX_BYTES, &broken);
    struct slides *slides = text ? read_text(live, folder, text, &broken) : NULL;
    if (!slides)
        slides = read_text(live, folder, nothing, error);
    if (!slides)
        return NULL;
    slides->error = broken ? g_utf8_make_valid(broken->message, -1) : NULL;
    slides->fd = g_steal_fd(&own);
    return slides;
}

struct slides *slides_open(const struct web_site *site, const char *id, GError **error) {
    g_autoptr(LiveShow) live = live_show_load(site, error);
    const struct show_folder *folder = live ? live_show_find(live, id, error) : NULL;
    if (!folder)
        return NULL;
    g_autoptr(GError) closed = NULL;
    int fd = folder->path ? folder_open(folder->path, false, &closed) : -1;
    struct slides *slides = slides_read(live, folder, fd, error);
    if (slides && closed && closed->code != CONTENT_NOT_FOUND)
        slides->error = g_strdup(closed->message);
    return slides;
}

bool slides_check_unbroken(const struct slides *slides, GError **error) {
    if (slides->error)
        return content_refuse(error, CONTENT_BROKEN_PLAYLIST,
                              "The playlist has to be mended by hand first. %s", slides->error);
    return true;
}

struct slides *slides_open_to_edit(const struct web_site *site, const char *id, const char *version,
                                   GError **error) {
    g_autoptr(LiveShow) live = live_show_load(site, error);
    const struct show_folder *folder = live ? live_show_find(live, id, error) : NULL;
    int fd = folder ? show_folder_open_to_write(folder, error) : -1;
    if (fd < 0)
        return NULL;
    folder_lock(fd);
    g_autoptr(Slides) slides = slides_read(live, folder, fd, error);
    if (!slides || !slides_check_unbroken(slides, error))
        return NULL;
    if (!version || g_str_equal(version, slides->version))
        return g_steal_pointer(&slides);
    g_set_error(error, CONTENT_ERROR, CONTENT_CONFLICT, CHANGED_MEANWHILE);
    return NULL;
}

void slides_destroy(struct slides *slides) {
    if (!slides)
        return;
    for (size_t i = 0; i < slides->count; i++) {
        g_free(slides->items[i].id);
        g_free(slides->items[i].file);
    }
    g_free(slides->items);
    playlist_unref(slides->playlist);
    tree_unref(slides->root);
    tree_unref(slides->list);
    g_hash_table_unref(slides->copies);
    g_bytes_unref(slides->text);
    g_free(slides->version);
    g_free(slides->error);
    live_show_destroy(slides->live);
    if (slides->fd >= 0)
        close(slides->fd);
    g_free(slides);
}

struct slide *slides_find(const struct slides *slides, const char *id, GError **error) {
    for (size_t i = 0; i < slides->count; i++) {
        if (g_str_equal(slides->items[i].id, id))
            return &slides->items[i];
    }
    g_set_error(error, CONTENT_ERROR, CONTENT_NOT_FOUND, "The playlist has no such slide.");
    return NULL;
}

static void list_file(struct slides *slides, struct slide *slide) {
    if (slide->node || !slide->file || !g_utf8_validate(slide->file, -1, NULL))
        return;
    slide->node = tree_word(slide->file);
    tree_add(slides->list, slide->node);
}

/* A folder that is shuffled or goes by age must go on doing so. */
static void list_before(struct slides *slides, size_t place) {
    for (size_t i = 0; slides->folder->spec->rotation.order == ORDER_NAME && i < place; i++)
        list_file(slides, &slides->items[i]);
}

/* An alias puts one node in the list twice, so its earlier uses are counted. The list's length for
 * a slide that is not in it. */
static guint place_in_list(const struct slides *slides, const struct slide *slide) {
    const GPtrArray *nodes = slides->list->items;
    int earlier = 0;
    for (const struct slide *other = slides->items; other < slide; other++)
        earlier += other->node == slide->node;
    guint place = 0;
    while (place < nodes->len && (nodes->pdata[place] != slide->node || earlier-- > 0))
        place++;
    return place;
}

void slides_insert(struct slides *slides, size_t place, struct tree *node) {
    place = MIN(place, slides->count);
    list_before(slides, place);
    g_ptr_array_insert(slides->list->items, (int)place_in_list(slides, &slides->items[place]),
                       node);
}

void slides_remove(struct slides *slides, struct slide *slide) {
    if (slide->node)
        g_ptr_array_remove_index(slides->list->items, place_in_list(slides, slide));
    slide->node = NULL;
}

void slides_replace(struct slides *slides, struct slide *slide, struct tree *node) {
    list_before(slides, (size_t)(slide - slides->items));
    guint place = place_in_list(slides, slide);
    slides_remove(slides, slide);
    g_ptr_array_insert(slides->list->items, (int)place, node);
    slide->node = node;
}

void slides_reorder(struct slides *slides, const GPtrArray *order) {
    GPtrArray *nodes = slides->list->items;
    guint place = 0;
    for (guint i = 0; i < order->len; i++) {
        struct slide *slide = order->pdata[i];
        list_file(slides, slide);
        guint at = place;
        while (at < nodes->len && nodes->pdata[at] != slide->node)
            at++;
        if (at < nodes->len)
            g_ptr_array_insert(nodes, (int)place++, g_ptr_array_steal_index(nodes, at));
    }
}

struct slides *slides_try(const struct slides *slides, GError **error) {
    g_autoptr(GError) refused = NULL;
    g_autoptr(GBytes) text = tree_write(slides->root, &refused);
    struct slides *changed = text ? read_text(slides->live, slides->folder, text, &refused) : NULL;
    if (changed && slides->fd >= 0)
        changed->fd = fcntl(slides->fd, F_DUPFD_CLOEXEC, 0);
    if (changed) {
        g_hash_table_unref(changed->copies);
        changed->copies = g_hash_table_ref(slides->copies);
    } else {
        g_set_error(error, CONTENT_ERROR, CONTENT_INVALID, "The screen could not play that. %s",
                    refused->message);
    }
    return changed;
}

static bool copy_overlay_file(int folder, const char *name, const char *path, GError **error) {
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return content_refuse_errno(error, path);
    g_autofree char *parent = g_path_get_dirname(real), *base = g_path_get_basename(real);
    g_auto(Descriptor) from = folder_open(parent, false, error);
    g_autoptr(GBytes) content = from < 0 ? NULL : folder_read(from, base, MAX_COPY_BYTES, error);
    g_auto(Descriptor) to = content ? folder_open_child(folder, OVERLAY_COPIES, true, error) : -1;
    return to >= 0 && folder_write(to, name + strlen(OVERLAY_COPIES "/"), content, NULL, error);
}

/* Comments do not survive libyaml. */
static bool keep_original(const struct slides *slides, GError **error) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F");
    g_autofree char *name = g_strdup_printf(".playlist-%s-%.8s.yaml", date, slides->version);
    return folder_write(slides->fd, name, slides->text, NULL, error);
}

bool slides_save(const struct slides *slides, const struct slides *changed, GError **error) {
    GHashTableIter copies;
    void *name = NULL, *path = NULL;
    g_hash_table_iter_init(&copies, slides->copies);
    while (g_hash_table_iter_next(&copies, &name, &path)) {
        if (!copy_overlay_file(slides->fd, name, path, error))
            return false;
    }
    return (!slides->has_comments || keep_original(slides, error)) &&
           folder_write(slides->fd, PLAYLIST_NAME, changed->text, slides->version, error);
}
