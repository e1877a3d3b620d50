#include "show/playlist_builder.h"

#define MAX_PAGES 2000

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

void builder_add_file(const struct builder *builder, struct entry entry,
                      const struct listed_file *file, const struct file_facts *facts,
                      const char *name) {
    bool wants_length = facts && builder_needs_length(builder, entry.spec, entry.path);
    entry.clip_length = wants_length ? facts->clip_length : 0;
    int pages = file && file->has_pages ? pages_of(builder, entry.path) : 1;
    if (file)
        file_summary_add(&entry.files, file);
    entry.files.unlisted |= pages == 0;
    builder->playlist->unfinished |= entry.files.unlisted;
    /* A name from a folder's playlist gives way to the config's. */
    bool is_reserved = name == entry.spec->name && !entry.spec->is_listed;
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    for (entry.page = 0; entry.page < MAX(1, pages); entry.page++) {
        g_autofree char *paged = pages > 1 ? g_strdup_printf("%s#%d", valid, entry.page + 1) : NULL;
        entry.name = unique_name(builder, paged ? paged : valid, !paged && is_reserved);
        g_array_append_val(builder->entries, entry);
    }
}

struct entry builder_begin_entry(const struct builder *builder, const struct slide_spec *spec) {
    struct entry entry = {.path = spec->path,
                          .spec = spec,
                          .maps = spec->maps,
                          .files = overlays_summary(&spec->overlays, builder->source)};
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        if (spec->maps[kind].path)
            file_summary_add_path(&entry.files, spec->maps[kind].path, builder->source);
    }
    return entry;
}

struct map_spec *builder_own_maps(const struct builder *builder, struct entry *entry) {
    struct map_spec *maps = g_memdup2(entry->maps, sizeof entry->spec->maps);
    g_ptr_array_add(builder->playlist->paired_maps, maps);
    entry->maps = maps;
    return maps;
}

bool builder_needs_length(const struct builder *builder, const struct slide_spec *spec,
                          const char *path) {
    return builder->playlist->show->sync && path && !spec->own_duration &&
           file_is_named_like_clip(path);
}

void sidecar_paths(const struct show *show, const struct slide_spec *spec,
                   char *paths[SIDECAR_COUNT]) {
    bool is_file = spec->path && slide_seems_a_file(spec);
    g_autofree char *stem = is_file ? file_stem(spec->path) : NULL;
    for (int i = 0; i < SIDECAR_COUNT; i++) {
        bool is_map = i < 2;
        bool is_wanted = is_file && (is_map ? spec->maps[MAP_DEPTH].is_auto : show->has_captions);
        paths[i] = is_wanted ? g_strconcat(i % 2 ? stem : spec->path,
                                           is_map ? DEPTH_SUFFIX : CAPTION_SUFFIX, NULL)
                             : NULL;
    }
}

static void pair_sidecars(const struct builder *builder, struct entry *entry) {
    const struct file_source *source = builder->source;
    char *paths[SIDECAR_COUNT];
    sidecar_paths(builder->playlist->show, entry->spec, paths);
    for (int i = 0; i < SIDECAR_COUNT; i++) {
        g_autofree char *path = paths[i];
        bool is_map = i < 2;
        if (!path || (is_map ? entry->maps[MAP_DEPTH].path : entry->caption))
            continue;
        g_autoptr(Listing) listing = source->list(source->data, path, LIST_FILE);
        entry->files.unlisted |= !listing;
        if (!listing || !listing_file(listing, 0)->stamp)
            continue;
        char *kept = g_string_chunk_insert(builder->playlist->strings, path);
        if (is_map)
            builder_own_maps(builder, entry)[MAP_DEPTH].path = kept;
        else
            entry->caption = kept;
        file_summary_add(&entry->files, listing_file(listing, 0));
    }
}

void builder_add_single(const struct builder *builder, const struct slide_spec *spec,
                        const struct listing *listing, const char *name) {
    const struct listed_file *file = listing ? listing_file(listing, 0) : NULL;
    struct entry entry = builder_begin_entry(builder, spec);
    struct file_facts facts = {.path = spec->path};
    entry.files.unlisted |= spec->path && !listing;
    pair_sidecars(builder, &entry);
    if (file && file->stamp && builder_needs_length(builder, spec, spec->path)) {
        facts.file = *file;
        builder->source->find_facts(builder->source->data, &facts, 1);
    }
    builder_add_file(builder, entry, file, &facts, spec->name ? spec->name : name);
}
