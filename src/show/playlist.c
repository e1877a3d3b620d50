#include "show/playlist.h"

#include "base/random.h"
#include "show/files.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MOST_PAGES 2000

struct builder {
    struct playlist *playlist;
    const struct playlist *previous;
    page_counter *count_pages;
    void *data;
    GArray *entries;
    GHashTable *name_uses;
};

/* Opening every file of a large folder would be slow, so those named like pictures are trusted. */
static bool is_pdf(const char *path) {
    char head[5] = "";
    int fd = file_is_named_like_media(path) ? -1 : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool found = pread(fd, head, 4, 0) == 4 && g_str_equal(head, "%PDF");
    close(fd);
    return found;
}

static int pages_of(const struct builder *builder, const char *path, uint64_t stamp) {
    if (!path || !is_pdf(path))
        return 1;
    int pages = builder->previous
                    ? GPOINTER_TO_INT(g_hash_table_lookup(builder->previous->page_counts, &stamp))
                    : 0;
    if (pages == 0)
        pages = builder->count_pages(path, builder->data);
    g_hash_table_insert(builder->playlist->page_counts, g_memdup2(&stamp, sizeof stamp),
                        GINT_TO_POINTER(pages));
    if (pages > MOST_PAGES)
        problems_add(builder->playlist->problems, SEVERITY_ERROR, path, (struct place){0},
                     "only the first %d of its %d pages are played", MOST_PAGES, pages);
    return CLAMP(pages, 1, MOST_PAGES);
}

static const char *unique_name(const struct builder *builder, const char *wanted, bool reserved) {
    g_autofree char *name = g_strdup(wanted);
    int uses = reserved ? 0 : GPOINTER_TO_INT(g_hash_table_lookup(builder->name_uses, wanted));
    while (uses > 0 && g_hash_table_contains(builder->name_uses, name)) {
        g_free(name);
        name = g_strdup_printf("%s (%d)", wanted, ++uses);
    }
    char *kept = g_string_chunk_insert(builder->playlist->strings, name);
    if (uses > 0)
        g_hash_table_insert(builder->name_uses,
                            g_string_chunk_insert(builder->playlist->strings, wanted),
                            GINT_TO_POINTER(uses));
    g_hash_table_insert(builder->name_uses, kept, GINT_TO_POINTER(1));
    return kept;
}

/* `entry` comes with the stamp of its overlays. */
static void add_file(const struct builder *builder, struct entry entry, const char *name) {
    uint64_t own_stamp = file_stamp(entry.path);
    int pages = pages_of(builder, entry.path, own_stamp);
    entry.stamp = random_mix(entry.stamp, own_stamp);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++)
        entry.stamp = random_mix(entry.stamp, file_stamp(entry.maps[kind].path));
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    for (entry.page = 0; entry.page < pages; entry.page++) {
        g_autofree char *paged = pages > 1 ? g_strdup_printf("%s#%d", valid, entry.page + 1) : NULL;
        entry.name =
            unique_name(builder, paged ? paged : valid, !paged && name == entry.spec->name);
        g_array_append_val(builder->entries, entry);
    }
}

/* From the stem of each picture to its maps. A file for one map outranks a packed one. */
static GHashTable *pair_maps(const struct builder *builder, const struct slide_spec *spec,
                             const GPtrArray *files) {
    GHashTable *paired = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->len; i++) {
        unsigned kinds = file_map_kinds(files->pdata[i]);
        if (!kinds)
            continue;
        g_autofree char *map_stem = file_stem(files->pdata[i]);
        char *stem = file_stem(map_stem);
        struct map_spec *maps = g_hash_table_lookup(paired, stem);
        if (!maps) {
            maps = g_memdup2(spec->maps, sizeof spec->maps);
            g_ptr_array_add(builder->playlist->paired_maps, maps);
        }
        g_hash_table_insert(paired, stem, maps);
        bool packed = kinds & (kinds - 1);
        char *path = g_string_chunk_insert(builder->playlist->strings, files->pdata[i]);
        for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
            if (kinds >> kind & 1 && !spec->maps[kind].path && !(packed && maps[kind].path))
                maps[kind] = (struct map_spec){path, packed ? CHANNEL_RED + kind : CHANNEL_GREY,
                                               false, spec->place};
        }
    }
    return paired;
}

static void add_folder(const struct builder *builder, struct entry entry) {
    struct playlist *playlist = builder->playlist;
    const struct slide_spec *spec = entry.spec;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    folder_list(spec->path, spec->recursive, files, playlist->folders, playlist->problems);
    g_autoptr(GHashTable) paired = pair_maps(builder, spec, files);
    g_autofree char *sample = g_build_filename(spec->path, "x", NULL);
    entry.in_folder = true;
    for (guint i = 0; i < files->len; i++) {
        if (file_map_kinds(files->pdata[i]))
            continue;
        g_autofree char *stem = file_stem(files->pdata[i]);
        const struct map_spec *maps = g_hash_table_lookup(paired, stem);
        entry.maps = maps ? maps : spec->maps;
        entry.path = g_string_chunk_insert(playlist->strings, files->pdata[i]);
        const char *within = entry.path + strlen(sample) - 1;
        g_autofree char *name = spec->name ? g_strjoin("/", spec->name, within, NULL) : NULL;
        add_file(builder, entry, name ? name : within);
    }
}

static void watch_file(struct playlist *playlist, char *path) {
    if (path)
        g_ptr_array_add(playlist->files, path);
}

static void add_spec(const struct builder *builder, const struct slide_spec *spec, size_t index) {
    struct entry entry = {.path = spec->path, .spec = spec, .maps = spec->maps};
    entry.stamp = overlays_stamp(&spec->overlays, builder->playlist->files);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++)
        watch_file(builder->playlist, spec->maps[kind].path);
    if (spec->source == SOURCE_FOLDER ||
        (spec->source == SOURCE_EITHER &&
         (g_str_has_suffix(spec->path, "/") || g_file_test(spec->path, G_FILE_TEST_IS_DIR)))) {
        add_folder(builder, entry);
        return;
    }
    watch_file(builder->playlist, spec->path);
    g_autofree char *name =
        spec->path ? g_path_get_basename(spec->path) : g_strdup_printf("slide %zu", index + 1);
    add_file(builder, entry, spec->name ? spec->name : name);
}

uint64_t overlays_stamp(const struct overlay_list *overlays, GPtrArray *files) {
    uint64_t stamp = 0;
    for (size_t i = 0; i < overlays->count; i++) {
        if (overlay_has_file(&overlays->items[i])) {
            stamp = random_mix(stamp, file_stamp(overlays->items[i].source));
            g_ptr_array_add(files, overlays->items[i].source);
        }
    }
    return stamp;
}

static void add_list(const struct builder *builder, const struct slide_list *slides) {
    /* A name that the config gives is never taken by a file that happens to be called that. */
    for (size_t i = 0; i < slides->count; i++) {
        if (slides->items[i].name)
            g_hash_table_insert(builder->name_uses, slides->items[i].name, GINT_TO_POINTER(1));
    }
    for (size_t i = 0; i < slides->count; i++)
        add_spec(builder, &slides->items[i], i);
}

struct playlist *playlist_build(struct show *show, const struct slide_list *slides,
                                const struct playlist *previous, page_counter *count_pages,
                                void *data) {
    struct playlist *playlist = g_atomic_rc_box_new0(struct playlist);
    *playlist = (struct playlist){
        .show = show_ref(show),
        .files = g_ptr_array_new(),
        .folders = g_ptr_array_new_with_free_func(g_free),
        .problems = problems_create(),
        .strings = g_string_chunk_new(4096),
        .paired_maps = g_ptr_array_new_with_free_func(g_free),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .page_counts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
    };
    g_autoptr(GHashTable) name_uses = g_hash_table_new(g_str_hash, g_str_equal);
    struct builder builder = {
        playlist, previous, count_pages, data, g_array_new(FALSE, FALSE, sizeof(struct entry)),
        name_uses};
    add_list(&builder, slides);
    playlist->slide_count = builder.entries->len;
    add_list(&builder, &show->fallback);
    playlist->count = builder.entries->len;
    playlist->entries = (void *)g_array_free(builder.entries, FALSE);
    for (size_t i = playlist->count; i > 0; i--)
        g_hash_table_insert(playlist->by_name, (void *)playlist->entries[i - 1].name,
                            &playlist->entries[i - 1]);
    return playlist;
}

static void playlist_finish(void *data) {
    struct playlist *playlist = data;
    g_free(playlist->entries);
    g_ptr_array_unref(playlist->files);
    g_ptr_array_unref(playlist->folders);
    g_ptr_array_unref(playlist->problems);
    g_string_chunk_free(playlist->strings);
    g_ptr_array_unref(playlist->paired_maps);
    g_hash_table_unref(playlist->by_name);
    g_hash_table_unref(playlist->page_counts);
    show_unref(playlist->show);
}

struct playlist *playlist_ref(struct playlist *playlist) {
    return g_atomic_rc_box_acquire(playlist);
}

void playlist_unref(struct playlist *playlist) {
    if (playlist)
        g_atomic_rc_box_release_full(playlist, playlist_finish);
}

const struct entry *playlist_find(const struct playlist *playlist, const char *name) {
    const struct entry *entry = g_hash_table_lookup(playlist->by_name, name);
    g_autofree char *first_page = entry ? NULL : g_strconcat(name, "#1", NULL);
    return entry ? entry : g_hash_table_lookup(playlist->by_name, first_page);
}
