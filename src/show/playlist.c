#include "show/playlist.h"

#include "base/random.h"
#include "show/files.h"

#include <string.h>

#define MAX_PAGES 2000
#define MAX_LONE_MAP_WARNINGS 20

struct builder {
    struct playlist *playlist;
    const struct file_source *source;
    GArray *entries;
    GHashTable *name_uses;
};

static void summarise(struct file_summary *summary, const struct listed_file *file) {
    summary->stamp = random_mix(summary->stamp, file->stamp);
    /* A few bits for each file system, so that neither their order nor repeats matter. */
    uint64_t hash = random_mix(0, file->storage);
    for (int i = 0; file->storage && i < 6; i++, hash >>= 6)
        summary->storage |= UINT64_C(1) << (hash & 63);
}

static void summarise_path(struct file_summary *summary, const char *path,
                           const struct file_source *source) {
    g_autoptr(Listing) listing = source->list(source->data, path, LIST_FILE);
    if (listing)
        summarise(summary, listing_file(listing, 0));
    else
        summary->unlisted = true;
}

struct file_summary overlays_summary(const struct overlay_list *overlays,
                                     const struct file_source *source) {
    struct file_summary summary = {0};
    for (size_t i = 0; i < overlays->count; i++) {
        if (overlay_has_file(&overlays->items[i]))
            summarise_path(&summary, overlays->items[i].source, source);
    }
    return summary;
}

static int pages_of(const struct builder *builder, const char *path) {
    int pages = builder->source->count_pages(builder->source->data, path);
    if (pages > MAX_PAGES)
        problems_add(builder->playlist->problems, SEVERITY_ERROR, path, (struct place){0},
                     "only the first %d of its %d pages are played", MAX_PAGES, pages);
    return MIN(pages, MAX_PAGES);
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

/* `entry` comes with the summary of its other files. `file` is NULL if there is none to add. */
static void add_file(const struct builder *builder, struct entry entry,
                     const struct listed_file *file, const char *name) {
    int pages = file && file->is_pdf ? pages_of(builder, entry.path) : 1;
    if (file)
        summarise(&entry.files, file);
    entry.files.unlisted |= pages == 0;
    builder->playlist->unfinished |= entry.files.unlisted;
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    for (entry.page = 0; entry.page < MAX(1, pages); entry.page++) {
        g_autofree char *paged = pages > 1 ? g_strdup_printf("%s#%d", valid, entry.page + 1) : NULL;
        entry.name =
            unique_name(builder, paged ? paged : valid, !paged && name == entry.spec->name);
        g_array_append_val(builder->entries, entry);
    }
}

/* The maps that are named after one picture. */
struct named_maps {
    guint files[MAP_KIND_COUNT]; /* places in the listing, counted from 1 */
    bool used;
};

static bool is_packed(unsigned kinds) {
    return kinds & (kinds - 1);
}

/* What x.depth.png or x.jpg.depth.png is named after. The caller frees it. */
static char *map_owner(const char *path) {
    g_autofree char *stem = file_stem(path);
    return file_stem(stem);
}

/* By their owners. A file for one map outranks a packed one. */
static GHashTable *find_maps(const struct listing *listing) {
    GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < listing->files->len; i++) {
        unsigned kinds = file_map_kinds(listing_path(listing, i));
        if (!kinds)
            continue;
        g_autofree char *owner = map_owner(listing_path(listing, i));
        struct named_maps *maps = g_hash_table_lookup(found, owner);
        if (!maps) {
            maps = g_new0(struct named_maps, 1);
            g_hash_table_insert(found, g_steal_pointer(&owner), maps);
        }
        for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
            if (kinds >> kind & 1 && !(is_packed(kinds) && maps->files[kind]))
                maps->files[kind] = i + 1;
        }
    }
    return found;
}

static struct map_spec *own_maps(struct playlist *playlist, struct entry *entry) {
    struct map_spec *maps = g_memdup2(entry->maps, sizeof entry->spec->maps);
    g_ptr_array_add(playlist->paired_maps, maps);
    entry->maps = maps;
    return maps;
}

/* Gives `entry` those of `named` that it still lacks. */
static void pair_maps(struct playlist *playlist, struct entry *entry, struct named_maps *named,
                      const struct listing *listing) {
    if (!named)
        return;
    named->used = true;
    struct map_spec *maps = own_maps(playlist, entry);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        if (!named->files[kind] || maps[kind].path)
            continue;
        const char *path = listing_path(listing, named->files[kind] - 1);
        maps[kind] = (struct map_spec){
            .path = g_string_chunk_insert(playlist->strings, path),
            .channel = is_packed(file_map_kinds(path)) ? CHANNEL_RED + kind : CHANNEL_GREY,
            .place = entry->spec->place,
            .is_auto = maps[kind].is_auto};
        summarise(&entry->files, listing_file(listing, named->files[kind] - 1));
    }
}

static void add_map_paths(void *paths, struct show_item item) {
    const struct slide_spec *slide = item.slide;
    for (int kind = 0; slide && kind < MAP_KIND_COUNT; kind++) {
        if (slide->maps[kind].path)
            g_hash_table_add(paths, slide->maps[kind].path);
    }
}

static void warn_of_lone_maps(struct playlist *playlist, const struct listing *listing,
                              GHashTable *found) {
    g_autoptr(GHashTable) in_config = g_hash_table_new(g_str_hash, g_str_equal);
    show_visit(playlist->show, add_map_paths, in_config);
    for (guint i = 0, warnings = 0; i < listing->files->len && warnings < MAX_LONE_MAP_WARNINGS;
         i++) {
        const char *path = listing_path(listing, i);
        if (!file_map_kinds(path) || g_hash_table_contains(in_config, path))
            continue;
        g_autofree char *owner = map_owner(path);
        const struct named_maps *maps = g_hash_table_lookup(found, owner);
        if (maps->used)
            continue;
        g_autofree char *name = g_path_get_basename(owner);
        problems_add(playlist->problems, SEVERITY_WARNING, path, (struct place){0},
                     "this map is not used, since no picture beside it is named \"%s\"", name);
        warnings++;
    }
}

static void add_folder(const struct builder *builder, struct entry common,
                       const struct listing *listing) {
    struct playlist *playlist = builder->playlist;
    const struct slide_spec *spec = common.spec;
    g_autoptr(GHashTable) maps = find_maps(listing);
    g_autofree char *sample = g_build_filename(spec->path, "x", NULL);
    if (!playlist->first_folder)
        playlist->first_folder = spec->path;
    if (listing->is_absent)
        problems_add(playlist->problems, SEVERITY_WARNING, playlist->show->path, spec->place,
                     "%s is absent, and counts as empty until it appears", spec->path);
    common.in_folder = true;
    for (guint i = 0; i < listing->files->len; i++) {
        if (listing_file(listing, i)->is_gap || file_map_kinds(listing_path(listing, i)))
            continue;
        struct entry entry = common;
        entry.path = g_string_chunk_insert(playlist->strings, listing_path(listing, i));
        g_autofree char *stem = file_stem(entry.path);
        pair_maps(playlist, &entry, g_hash_table_lookup(maps, entry.path), listing);
        pair_maps(playlist, &entry, g_hash_table_lookup(maps, stem), listing);
        const char *within = entry.path + strlen(sample) - 1;
        g_autofree char *name = spec->name ? g_strjoin("/", spec->name, within, NULL) : NULL;
        add_file(builder, entry, listing_file(listing, i), name ? name : within);
    }
    if (g_hash_table_size(maps) > 0)
        warn_of_lone_maps(playlist, listing, maps);
}

static enum listing_mode mode_of(const struct slide_spec *spec) {
    if (spec->source == SOURCE_FILE)
        return LIST_FILE;
    return (spec->source == SOURCE_FOLDER ? LIST_FOLDER : LIST_EITHER) |
           (spec->recursive ? LIST_RECURSIVE : 0);
}

static bool seems_a_file(const struct slide_spec *spec) {
    return spec->source == SOURCE_FILE ||
           (spec->source == SOURCE_EITHER &&
            (file_is_named_like_media(spec->path) || file_is_named(spec->path, "pdf")));
}

/* Where `swelter maps` may have put the depth of a slide that is one file. The caller frees them.
 */
static GStrv prepared_map_paths(const struct slide_spec *spec) {
    GStrv paths = g_new0(char *, 3);
    if (spec->path && spec->maps[MAP_DEPTH].is_auto && seems_a_file(spec)) {
        g_autofree char *stem = file_stem(spec->path);
        paths[0] = g_strconcat(spec->path, DEPTH_SUFFIX, NULL);
        paths[1] = g_strconcat(stem, DEPTH_SUFFIX, NULL);
    }
    return paths;
}

static void pair_prepared_map(const struct builder *builder, struct entry *entry) {
    const struct file_source *source = builder->source;
    g_auto(GStrv) paths = prepared_map_paths(entry->spec);
    for (char **path = paths; *path && !entry->maps[MAP_DEPTH].path; path++) {
        g_autoptr(Listing) listing = source->list(source->data, *path, LIST_FILE);
        entry->files.unlisted |= !listing;
        if (!listing || !listing_file(listing, 0)->stamp)
            continue;
        own_maps(builder->playlist, entry)[MAP_DEPTH].path =
            g_string_chunk_insert(builder->playlist->strings, *path);
        summarise(&entry->files, listing_file(listing, 0));
    }
}

static void add_spec(const struct builder *builder, const struct slide_spec *spec, size_t index) {
    const struct file_source *source = builder->source;
    struct entry entry = {.path = spec->path,
                          .spec = spec,
                          .maps = spec->maps,
                          .files = overlays_summary(&spec->overlays, source)};
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        if (spec->maps[kind].path)
            summarise_path(&entry.files, spec->maps[kind].path, source);
    }
    g_autoptr(Listing) listing =
        spec->path ? source->list(source->data, spec->path, mode_of(spec)) : NULL;
    if (listing)
        problems_extend(builder->playlist->problems, listing->problems);
    if (listing && listing->is_folder) {
        add_folder(builder, entry, listing);
        return;
    }
    /* A file that is not listed yet keeps its place, on which synchronised screens depend. */
    if (spec->path && !listing) {
        entry.files.unlisted = builder->playlist->unfinished = true;
        if (!seems_a_file(spec))
            return;
    }
    pair_prepared_map(builder, &entry);
    g_autofree char *name =
        spec->path ? g_path_get_basename(spec->path) : g_strdup_printf("slide %zu", index + 1);
    add_file(builder, entry, listing ? listing_file(listing, 0) : NULL,
             spec->name ? spec->name : name);
}

struct needs {
    void (*need)(void *data, const char *path, enum listing_mode mode);
    void *data;
};

static void add_needs(void *data, struct show_item item) {
    const struct slide_spec *slide = item.slide;
    const struct overlay_spec *overlay = item.overlay;
    const struct needs *needs = data;
    if (overlay && overlay_has_file(overlay))
        needs->need(needs->data, overlay->source, LIST_FILE);
    if (slide && slide->path)
        needs->need(needs->data, slide->path, mode_of(slide));
    for (int kind = 0; slide && kind < MAP_KIND_COUNT; kind++) {
        if (slide->maps[kind].path)
            needs->need(needs->data, slide->maps[kind].path, LIST_FILE);
    }
    g_auto(GStrv) prepared = slide ? prepared_map_paths(slide) : NULL;
    for (char **path = prepared; path && *path; path++)
        needs->need(needs->data, *path, LIST_FILE);
}

void playlist_find_needs(const struct show *show,
                         void (*need)(void *data, const char *path, enum listing_mode mode),
                         void *data) {
    show_visit(show, add_needs, &(struct needs){need, data});
}

struct listing *file_source_list_directly(void *data, const char *path, enum listing_mode mode) {
    g_autoptr(GError) error = NULL;
    struct listing *listing = listing_make(path, mode, NULL, &error);
    return listing ? listing : listing_of_error(path, mode, error);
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
        .problems = problems_create(),
        .strings = g_string_chunk_new(4096),
        .paired_maps = g_ptr_array_new_with_free_func(g_free),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
    };
    g_autoptr(GHashTable) name_uses = g_hash_table_new(g_str_hash, g_str_equal);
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
    return random_mix(entry->files.storage, entry->in_folder ? g_str_hash(entry->spec->path) : 0);
}
