#include "show/playlist.h"

#include "base/path.h"
#include "base/random.h"
#include "show/folder_entries.h"

static char *default_name(const struct slide_spec *spec, size_t index) {
    if (spec->path)
        return g_path_get_basename(spec->path);
    return spec->table ? g_strdup(spec->table->name) : g_strdup_printf("slide %zu", index + 1);
}

static void add_spec(const struct builder *builder, const struct slide_spec *spec, size_t index) {
    const struct file_source *source = builder->source;
    struct playlist *playlist = builder->playlist;
    g_autoptr(Listing) listing =
        spec->path ? source->list(source->data, spec->path, slide_listing_mode(spec)) : NULL;
    if (listing)
        problems_extend(playlist->problems, listing->problems);
    playlist->rotates |= spec->rotation.every > 1;
    if (listing && listing->is_folder) {
        folder_add_entries(builder, spec, listing);
        return;
    }
    playlist->unfinished |= spec->path && !listing;
    /* A file that is not listed yet keeps its place, on which synchronised screens depend. */
    if (spec->path && !listing && !slide_seems_a_file(spec))
        return;
    g_autofree char *name = default_name(spec, index);
    struct group group = {.first = builder->entries->len, .rotation.every = spec->rotation.every};
    builder_add_single(builder, spec, listing, name);
    group.count = builder->entries->len - group.first;
    g_array_append_val(playlist->groups, group);
}

struct needs {
    const struct show *show;
    void (*need)(void *data, const char *path, enum listing_mode mode);
    void *data;
};

static void need_file(const struct needs *needs, const char *path) {
    if (path)
        needs->need(needs->data, path, LIST_FILE);
}

static void add_needs(void *data, struct show_item item) {
    const struct slide_spec *slide = item.slide;
    const struct needs *needs = data;
    struct overlay_files files =
        item.overlay ? overlay_files(item.overlay) : (struct overlay_files){0};
    for (const char **path = files.paths; *path; path++)
        need_file(needs, *path);
    for (int kind = 0; slide && kind < MAP_KIND_COUNT; kind++)
        need_file(needs, slide->maps[kind].path);
    if (!slide || !slide->path || (item.folder && !folder_leaves_out(item.folder, slide)))
        return;
    needs->need(needs->data, slide->path, item.folder ? LIST_FILE : slide_listing_mode(slide));
    char *sidecars[SIDECAR_COUNT];
    sidecar_paths(needs->show, slide, sidecars);
    for (int i = 0; i < SIDECAR_COUNT; i++) {
        need_file(needs, sidecars[i]);
        g_free(sidecars[i]);
    }
}

void playlist_find_needs(const struct show *show,
                         void (*need)(void *data, const char *path, enum listing_mode mode),
                         void *data) {
    show_visit(show, add_needs, &(struct needs){show, need, data});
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

static struct playlist *build(struct show *show, const struct zone_spec *zone,
                              const struct slide_list *slides, const struct slide_list *fallback,
                              bool shuffle, const struct file_source *source) {
    struct playlist *playlist = g_atomic_rc_box_new0(struct playlist);
    *playlist = (struct playlist){
        .show = show_ref(show),
        .zone = zone,
        .shuffle = shuffle,
        .groups = g_array_new(FALSE, FALSE, sizeof(struct group)),
        .problems = problems_create(),
        .strings = g_string_chunk_new(4096),
        .paired_maps = g_ptr_array_new_with_free_func(g_free),
        .by_name = g_hash_table_new(path_hash, path_equal),
    };
    g_autoptr(GHashTable) name_uses = g_hash_table_new(path_hash, path_equal);
    struct builder builder = {.playlist = playlist,
                              .source = source,
                              .entries = g_array_new(FALSE, FALSE, sizeof(struct entry)),
                              .name_uses = name_uses};
    add_list(&builder, slides);
    playlist->slide_count = builder.entries->len;
    add_list(&builder, fallback);
    playlist->count = builder.entries->len;
    playlist->entries = (void *)g_array_free(builder.entries, FALSE);
    for (size_t i = playlist->count; i > 0; i--)
        g_hash_table_insert(playlist->by_name, (void *)playlist->entries[i - 1].name,
                            &playlist->entries[i - 1]);
    return playlist;
}

struct playlist *playlist_build(struct show *show, const struct slide_list *slides,
                                const struct file_source *source) {
    return build(show, NULL, slides, &show->fallback, show->shuffle, source);
}

struct playlist *playlist_build_zone(struct show *show, const struct zone_spec *zone,
                                     const struct file_source *source) {
    return build(show, zone, &zone->slides, &zone->fallback, zone->shuffle, source);
}

static void playlist_finish(void *data) {
    struct playlist *playlist = data;
    g_free(playlist->entries);
    g_array_unref(playlist->groups);
    g_ptr_array_unref(playlist->problems);
    g_string_chunk_free(playlist->strings);
    g_ptr_array_unref(playlist->paired_maps);
    g_hash_table_unref(playlist->by_name);
    show_unref(playlist->show);
}

struct playlist *playlist_ref(struct playlist *playlist) {
    return g_atomic_rc_box_acquire(playlist);
}

void playlist_unref(struct playlist *playlist) {
    if (playlist)
        g_atomic_rc_box_release_full(playlist, playlist_finish);
}

const char *playlist_zone_name(const struct playlist *playlist) {
    return playlist->zone ? playlist->zone->name : NULL;
}

const struct entry *playlist_find(const struct playlist *playlist, const char *name) {
    const struct entry *entry = g_hash_table_lookup(playlist->by_name, name);
    g_autofree char *first_page = entry ? NULL : g_strconcat(name, "#1", NULL);
    return entry ? entry : g_hash_table_lookup(playlist->by_name, first_page);
}

bool entry_needs_depth(const struct entry *entry) {
    return entry->path && entry->maps[MAP_DEPTH].is_auto && !entry->maps[MAP_DEPTH].path &&
           !file_is_named_like_clip(entry->path) && !file_is_named(entry->path, "pdf svg svgz");
}

uint64_t entry_group(const struct entry *entry) {
    return random_mix(entry->files.storage, entry->folder ? g_str_hash(entry->folder) : 0);
}
