#include "daemon/config_snapshot.h"

#include "daemon/documents.h"
#include "daemon/file_facts.h"
#include "show/files.h"

#include <string.h>

/* More than can be read while a `set` waits. */
#define MAX_SVGS 200

static struct show *show_to_fall_back_on(const struct config_source *source) {
    if (source->previous && source->previous->has_show)
        return show_ref(source->previous->show);
    if (!source->saved_text)
        return NULL;
    g_autoptr(GPtrArray) ignored = problems_create();
    return show_parse_with(source->path, source->saved_text, strlen(source->saved_text),
                           (struct show_parts){.earlier = source->saved_parts}, ignored);
}

static struct show *empty_show(const char *path) {
    static const char text[] = "slides: []";
    g_autoptr(GPtrArray) ignored = problems_create();
    return show_parse(path, text, sizeof text - 1, ignored);
}

struct asking {
    GHashTable *listings;
    GArray *asked;
};

static struct listing *find_part(void *data, const char *path, enum listing_mode mode) {
    const struct asking *asking = data;
    struct asked_part part = {g_strdup(path), mode & ~LIST_ONLY_PLAYLIST, NULL};
    part.listing = snapshot_find(asking->listings, path, part.mode);
    g_array_append_val(asking->asked, part);
    return part.listing ? listing_ref(listing_ref(part.listing)) : NULL;
}

static void clear_part(void *data) {
    struct asked_part *part = data;
    g_free(part->path);
    listing_unref(part->listing);
}

static bool same_text(GBytes *a, GBytes *b) {
    return a && b ? g_bytes_equal(a, b) : a == b;
}

/* Most folders have no playlist, which is also what parsing assumes of one that is not listed yet.
 */
static bool part_is_old(const struct asked_part *part, const struct listing *now,
                        const struct show *show) {
    if (!now || now == part->listing)
        return false;
    if (part->mode == LIST_TEXT)
        return !part->listing || !listing_equal(part->listing, now);
    if (part->listing && !part->listing->incomplete)
        return !same_text(part->listing->text, now->text);
    g_autofree char *path = g_build_filename(part->path, PLAYLIST_NAME, NULL);
    return now->text || g_hash_table_contains(show->parts, path);
}

bool config_snapshot_has_old_parts(const struct config_snapshot *snapshot,
                                   const struct scanner *scanner) {
    for (guint i = 0; i < snapshot->asked_parts->len; i++) {
        const struct asked_part *part = &g_array_index(snapshot->asked_parts, struct asked_part, i);
        if (part_is_old(part, scanner_listing(scanner, part->path, part->mode), snapshot->show))
            return true;
    }
    return false;
}

struct config_snapshot *config_snapshot_parse(const struct config_source *source) {
    struct config_snapshot *snapshot = g_new0(struct config_snapshot, 1);
    snapshot->problems = problems_create();
    snapshot->variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    snapshot->documents = g_ptr_array_new_with_free_func(g_free);
    snapshot->wanted_facts = facts_table_create();
    snapshot->asked_parts = g_array_new(FALSE, FALSE, sizeof(struct asked_part));
    g_array_set_clear_func(snapshot->asked_parts, clear_part);

    const struct config_snapshot *previous = source->previous;
    struct asking asking = {source->listings, snapshot->asked_parts};
    struct show_parts parts = {.list = find_part,
                               .data = &asking,
                               .earlier = previous && previous->has_show ? previous->show->parts
                                                                         : source->saved_parts};
    struct show *show = show_from_listing(source->path, source->config, parts, snapshot->problems);
    if (!show) {
        snapshot->failure = problem_format(problems_first_error(snapshot->problems));
        show = show_to_fall_back_on(source);
    } else if (previous && previous->has_show && show_equal(show, previous->show)) {
        show_unref(show);
        show = show_ref(previous->show);
    }
    snapshot->has_show = show != NULL;
    snapshot->show = show ? show : empty_show(source->path);
    show_add_variables(snapshot->show, snapshot->variables);
    return snapshot;
}

struct building {
    const struct known_files *known;
    GHashTable *wanted_facts;
};

static struct listing *find_listing(void *data, const char *path, enum listing_mode mode) {
    struct listing *listing = snapshot_find(((struct building *)data)->known->listings, path, mode);
    return listing ? listing_ref(listing) : NULL;
}

static int find_page_count(void *data, const char *path) {
    return GPOINTER_TO_INT(
        g_hash_table_lookup(((struct building *)data)->known->page_counts, path));
}

static void find_facts(void *data, struct file_facts *files, size_t count) {
    const struct building *building = data;
    for (size_t i = 0; i < count; i++) {
        const struct file_facts *known = g_hash_table_lookup(building->known->facts, files[i].path);
        facts_table_add(building->wanted_facts, &files[i]);
        if (known) {
            files[i].taken = known->taken;
            files[i].clip_length = known->clip_length;
        }
    }
}

static void find_documents(struct config_snapshot *snapshot, GHashTable *listings) {
    unsigned svgs = 0;
    GHashTableIter all;
    void *listing = NULL;
    g_hash_table_iter_init(&all, listings);
    while (g_hash_table_iter_next(&all, NULL, &listing)) {
        for (guint i = 0; i < ((struct listing *)listing)->files->len; i++) {
            const char *path = listing_path(listing, i);
            const struct listed_file *file = listing_file(listing, i);
            if (!file->has_pages && !(file_is_named(path, "svg svgz") && ++svgs <= MAX_SVGS))
                continue;
            struct document *document = g_malloc(sizeof *document + strlen(path) + 1);
            document->file = *file;
            memcpy(document->path, path, strlen(path) + 1);
            g_ptr_array_add(snapshot->documents, document);
        }
    }
    snapshot->knows_every_file &= svgs <= MAX_SVGS;
}

void config_snapshot_build(struct config_snapshot *snapshot, const struct known_files *known) {
    struct show *show = snapshot->show;
    struct building building = {known, snapshot->wanted_facts};
    struct file_source source = {.list = find_listing,
                                 .count_pages = find_page_count,
                                 .find_facts = find_facts,
                                 .data = &building};
    show_files_unref(snapshot->files);
    snapshot->files = show_files_create(show);
    show_files_add_screen(snapshot->files, &show->display, &source);
    for (size_t i = 0; i < show->output_count; i++)
        show_files_add_screen(snapshot->files, &show->outputs[i], &source);
    snapshot->knows_every_file = snapshot->has_show && !snapshot->files->unfinished;
    g_ptr_array_set_size(snapshot->documents, 0);
    find_documents(snapshot, known->listings);
}

void config_snapshot_destroy(struct config_snapshot *snapshot) {
    if (!snapshot)
        return;
    g_ptr_array_unref(snapshot->documents);
    g_array_unref(snapshot->asked_parts);
    g_hash_table_unref(snapshot->wanted_facts);
    g_clear_pointer(&snapshot->datasets, g_hash_table_unref);
    g_ptr_array_unref(snapshot->problems);
    show_files_unref(snapshot->files);
    g_hash_table_unref(snapshot->variables);
    g_free(snapshot->storage_problem);
    g_free(snapshot->failure);
    show_unref(snapshot->show);
    g_free(snapshot);
}

bool config_snapshot_power_uses_clock(const struct config_snapshot *snapshot) {
    const struct show *show = snapshot->show;
    bool uses = when_uses_clock(show->display.when);
    for (size_t i = 0; i < show->output_count; i++)
        uses = uses || when_uses_clock(show->outputs[i].when);
    return uses;
}

void config_snapshot_add_playlist_problems(const struct config_snapshot *snapshot,
                                           GPtrArray *problems) {
    const GPtrArray *playlists = snapshot->files->playlists;
    for (guint i = 0; i < playlists->len; i++)
        problems_extend(problems, ((const struct playlist *)playlists->pdata[i])->problems);
}

struct stage_setup config_snapshot_setup(const struct config_snapshot *snapshot,
                                         const char *output) {
    return (struct stage_setup){
        .files = snapshot->files,
        .screen = show_screen(snapshot->show, output),
        .storage_problem = snapshot->storage_problem,
        .config_problem = snapshot->has_show ? NULL : snapshot->failure,
    };
}

GPtrArray *config_snapshot_playlists(const struct config_snapshot *snapshot, const char *output,
                                     const char *zone) {
    if (output)
        return show_files_find(snapshot->files, show_screen(snapshot->show, output), zone);
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < snapshot->files->playlists->len; i++) {
        struct playlist *playlist = snapshot->files->playlists->pdata[i];
        if (g_strcmp0(playlist_zone_name(playlist), zone) == 0)
            g_ptr_array_add(found, playlist);
    }
    return found;
}

const struct entry *config_snapshot_find(const struct config_snapshot *snapshot, const char *output,
                                         const char *name, struct playlist **playlist) {
    g_autoptr(GPtrArray) playlists = config_snapshot_playlists(snapshot, output, NULL);
    g_ptr_array_extend_and_steal(playlists, config_snapshot_playlists(snapshot, NULL, NULL));
    g_ptr_array_extend(playlists, snapshot->files->playlists, NULL, NULL);
    const struct entry *entry = playlists_find(playlists, name, playlist);
    /* Without its zone's overlays, it would be a plain colour. */
    return entry && entry->spec->is_backdrop ? NULL : entry;
}
