#include "show/folder_entries.h"

#include "base/path.h"
#include "show/companions.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LONE_MAP_WARNINGS 20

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
    GHashTable *found = g_hash_table_new_full(path_hash, path_equal, g_free, g_free);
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

/* Gives `entry` those of `named` that it still lacks. */
static void pair_maps(const struct builder *builder, struct entry *entry, struct named_maps *named,
                      const struct listing *listing) {
    if (!named)
        return;
    named->used = true;
    struct map_spec *maps = builder_own_maps(builder, entry);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        if (!named->files[kind] || maps[kind].path)
            continue;
        const char *path = listing_path(listing, named->files[kind] - 1);
        maps[kind] = (struct map_spec){
            .path = g_string_chunk_insert(builder->playlist->strings, path),
            .channel = is_packed(file_map_kinds(path)) ? CHANNEL_RED + kind : CHANNEL_GREY,
            .place = entry->spec->place,
            .is_auto = maps[kind].is_auto};
        file_summary_add(&entry->files, listing_file(listing, named->files[kind] - 1));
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
    g_autoptr(GHashTable) in_config = g_hash_table_new(path_hash, path_equal);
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

/* Files are known by their places in the listing, counted from 1. */
struct folder {
    const struct builder *builder;
    const struct slide_spec *spec;
    const struct listing *listing;
    size_t prefix; /* the length of its path, with the slash */
    GHashTable *maps;
    GHashTable *captions; /* by what they are named after */
    GHashTable *taken;    /* the files that are no slides, or are listed ones */
};

/* One slide to be. */
struct member {
    const struct slide_spec *spec;
    guint file; /* 0 for one that the listing does not have */
    size_t place;
    struct file_facts facts;
};

static guint find_caption(const struct folder *folder, const char *path) {
    if (g_hash_table_size(folder->captions) == 0 || file_is_named(path, "txt"))
        return 0;
    g_autofree char *stem = file_stem(path);
    void *caption = g_hash_table_lookup(folder->captions, path);
    return GPOINTER_TO_UINT(caption ? caption : g_hash_table_lookup(folder->captions, stem));
}

static void find_captions(const struct folder *folder) {
    const struct listing *listing = folder->listing;
    for (guint i = 0; i < listing->files->len; i++) {
        if (file_is_named(listing_path(listing, i), "txt"))
            g_hash_table_insert(folder->captions, file_stem(listing_path(listing, i)),
                                GUINT_TO_POINTER(i + 1));
    }
    for (guint i = 0; i < listing->files->len; i++)
        g_hash_table_add(folder->taken,
                         GUINT_TO_POINTER(find_caption(folder, listing_path(listing, i))));
}

bool folder_leaves_out(const struct slide_spec *folder, const struct slide_spec *listed) {
    g_autofree char *sample = g_build_filename(folder->path, "x", NULL);
    g_autofree char *own = g_path_get_dirname(sample);
    g_autofree char *other = listed->path ? g_path_get_dirname(listed->path) : NULL;
    return other && listed != &folder->playlist->rest && !folder->recursive &&
           !g_str_equal(own, other);
}

struct claim {
    const struct folder *folder;
    GHashTable *files; /* by path */
};

static void claim_path(const struct claim *claim, const char *path) {
    if (path)
        g_hash_table_add(claim->folder->taken, g_hash_table_lookup(claim->files, path));
}

static void claim_overlays(const struct claim *claim, const struct overlay_list *overlays) {
    for (size_t i = 0; i < overlays->count; i++) {
        struct overlay_files files = overlay_files(&overlays->items[i]);
        for (const char **path = files.paths; *path; path++)
            claim_path(claim, *path);
    }
}

/* A logo or a table's file that the playlist names is no slide of its own. */
static void add_listed(const struct folder *folder, GArray *members) {
    const struct folder_playlist *playlist = folder->spec->playlist;
    const struct source_list *sources = &folder->builder->playlist->show->sources;
    g_autoptr(GHashTable) files = g_hash_table_new(path_hash, path_equal);
    struct claim claim = {folder, files};
    for (guint i = 0; i < folder->listing->files->len; i++)
        g_hash_table_insert(files, (void *)listing_path(folder->listing, i),
                            GUINT_TO_POINTER(i + 1));
    for (size_t i = 0; i < sources->count; i++)
        claim_path(&claim, sources->items[i].path);
    claim_overlays(&claim, &playlist->rest.overlays);
    for (size_t i = 0; i < playlist->listed.count; i++) {
        const struct slide_spec *spec = &playlist->listed.items[i];
        struct member member = {.spec = spec, .place = i};
        member.file = spec->path ? GPOINTER_TO_UINT(g_hash_table_lookup(files, spec->path)) : 0;
        claim_path(&claim, spec->path);
        claim_overlays(&claim, &spec->overlays);
        for (int kind = 0; kind < MAP_KIND_COUNT; kind++)
            claim_path(&claim, spec->maps[kind].path);
        if (member.file || !spec->path || folder_leaves_out(folder->spec, spec))
            g_array_append_val(members, member);
        else
            problems_add(folder->builder->playlist->problems, SEVERITY_WARNING, spec->path,
                         spec->place, "%s is not in the folder, and is left out", spec->path);
    }
}

static bool goes_by_date(const struct slide_spec *spec) {
    return spec->rotation.order == ORDER_OLDEST || spec->rotation.order == ORDER_NEWEST;
}

/* All at once, since one worker can then open many. */
static void find_facts(const struct folder *folder, GArray *members, guint listed_count) {
    const struct file_source *source = folder->builder->source;
    g_autoptr(GArray) facts = g_array_new(FALSE, FALSE, sizeof(struct file_facts));
    g_autoptr(GPtrArray) asking = g_ptr_array_new();
    for (guint i = 0; i < members->len; i++) {
        struct member *member = &g_array_index(members, struct member, i);
        if (!member->file)
            continue;
        const char *path = listing_path(folder->listing, member->file - 1);
        member->facts = (struct file_facts){
            .path = path, .file = *listing_file(folder->listing, member->file - 1)};
        if (builder_needs_length(folder->builder, member->spec, path) ||
            (i >= listed_count && member->facts.file.may_be_live) ||
            (i >= listed_count && goes_by_date(folder->spec) && file_may_have_date(path))) {
            g_array_append_val(facts, member->facts);
            g_ptr_array_add(asking, member);
        }
    }
    if (facts->len > 0)
        source->find_facts(source->data, (void *)facts->data, facts->len);
    for (guint i = 0; i < facts->len; i++)
        ((struct member *)asking->pdata[i])->facts = g_array_index(facts, struct file_facts, i);
}

/* One whose length is not known yet is left out too, so that no Live Photo flashes by. */
static bool is_live_clip(const struct member *member) {
    return member->facts.file.may_be_live &&
           member->facts.clip_length <= LIVE_CLIP_MAX_SECONDS * USEC_PER_SEC;
}

static void note_companion(const struct builder *builder, const char *path) {
    if (builder->source->companions)
        g_ptr_array_add(builder->source->companions, g_strdup(path));
}

static int compare_dates(const void *a, const void *b, void *order) {
    const struct member *first = a, *second = b;
    int64_t one = first->facts.taken ? first->facts.taken : first->facts.file.changed;
    int64_t other = second->facts.taken ? second->facts.taken : second->facts.file.changed;
    int sign = *(enum order *)order == ORDER_NEWEST ? -1 : 1;
    return sign * (one != other ? (one > other) - (one < other)
                                : (first->file > second->file) - (first->file < second->file));
}

static char *name_of(const struct folder *folder, const struct member *member, const char *path) {
    g_autofree char *base = g_path_get_basename(folder->spec->path);
    const struct table_spec *table = member->spec->table;
    g_autofree char *own = path    ? g_strdup(path + folder->prefix)
                           : table ? g_strdup(table->name)
                                   : g_strdup_printf("slide %zu", member->place + 1);
    const char *before = folder->spec->name ? folder->spec->name : path || table ? NULL : base;
    return before ? g_strjoin("/", before, own, NULL) : g_steal_pointer(&own);
}

static void add_member(const struct folder *folder, const struct member *member,
                       struct entry entry) {
    const struct builder *builder = folder->builder;
    const struct listing *listing = folder->listing;
    GStringChunk *strings = builder->playlist->strings;
    entry.path = g_string_chunk_insert(strings, listing_path(listing, member->file - 1));
    entry.folder = folder->spec->path;
    g_autofree char *stem = file_stem(entry.path);
    pair_maps(builder, &entry, g_hash_table_lookup(folder->maps, entry.path), listing);
    pair_maps(builder, &entry, g_hash_table_lookup(folder->maps, stem), listing);
    guint caption = find_caption(folder, entry.path);
    if (caption) {
        entry.caption = g_string_chunk_insert(strings, listing_path(listing, caption - 1));
        file_summary_add(&entry.files, listing_file(listing, caption - 1));
    }
    g_autofree char *name = name_of(folder, member, entry.path);
    bool has_name = member->spec != folder->spec && member->spec->name;
    builder_add_file(builder, entry, listing_file(listing, member->file - 1), &member->facts,
                     has_name ? member->spec->name : name);
}

static void add_listed_member(const struct folder *folder, const struct member *member) {
    const struct builder *builder = folder->builder;
    const struct slide_spec *spec = member->spec;
    builder->playlist->rotates |= spec->rotation.every > 1;
    if (member->file) {
        add_member(folder, member, builder_begin_entry(builder, spec));
        return;
    }
    g_autofree char *name = name_of(folder, member, spec->path);
    g_autoptr(Listing) listing =
        spec->path ? builder->source->list(builder->source->data, spec->path, LIST_FILE) : NULL;
    builder_add_single(builder, spec, listing, name);
}

void folder_add_entries(const struct builder *builder, const struct slide_spec *spec,
                        const struct listing *listing) {
    struct playlist *playlist = builder->playlist;
    g_autoptr(GHashTable) maps = find_maps(listing);
    g_autoptr(GHashTable) captions = g_hash_table_new_full(path_hash, path_equal, g_free, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct member));
    g_autofree char *sample = g_build_filename(spec->path, "x", NULL);
    struct folder folder = {.builder = builder,
                            .spec = spec,
                            .listing = listing,
                            .prefix = strlen(sample) - 1,
                            .maps = maps,
                            .captions = captions,
                            .taken = taken};
    if (!playlist->first_folder)
        playlist->first_folder = spec->path;
    if (listing->is_absent)
        problems_add(playlist->problems, SEVERITY_WARNING, playlist->show->path, spec->place,
                     "%s is absent, and counts as empty until it appears", spec->path);
    find_captions(&folder);
    if (spec->playlist)
        add_listed(&folder, members);
    guint listed_count = members->len;
    const struct slide_spec *rest = spec->playlist ? &spec->playlist->rest : spec;
    for (guint i = 0; i < listing->files->len; i++) {
        if (!listing_file(listing, i)->is_gap && !file_map_kinds(listing_path(listing, i)) &&
            !g_hash_table_contains(taken, GUINT_TO_POINTER(i + 1)))
            g_array_append_val(members, ((struct member){.spec = rest, .file = i + 1}));
    }
    find_facts(&folder, members, listed_count);
    if (goes_by_date(spec) && members->len > listed_count)
        qsort_r(&g_array_index(members, struct member, listed_count), members->len - listed_count,
                sizeof(struct member), compare_dates, (void *)&spec->rotation.order);

    struct group group = {.first = builder->entries->len, .rotation = spec->rotation};
    g_autofree char *id =
        g_strdup_printf("%d %d %s", spec->rotation.take, spec->rotation.every, spec->path);
    group.id = spec->rotation.take > 0 ? g_string_chunk_insert(playlist->strings, id) : NULL;
    for (guint i = 0; i < listed_count; i++)
        add_listed_member(&folder, &g_array_index(members, struct member, i));
    group.listed_count = builder->entries->len - group.first;
    struct entry common = builder_begin_entry(builder, rest);
    for (guint i = listed_count; i < members->len; i++) {
        const struct member *member = &g_array_index(members, struct member, i);
        if (!is_live_clip(member))
            add_member(&folder, member, common);
        else
            note_companion(builder, listing_path(listing, member->file - 1));
    }
    for (guint i = 0; i < listing->companions->len; i++)
        note_companion(builder, listing->companions->pdata[i]);
    group.count = builder->entries->len - group.first;
    g_array_append_val(playlist->groups, group);
    playlist->rotates |= spec->rotation.take > 0 || spec->rotation.order == ORDER_SHUFFLE ||
                         rest->rotation.every > 1;
    if (g_hash_table_size(maps) > 0)
        warn_of_lone_maps(playlist, listing, maps);
}
