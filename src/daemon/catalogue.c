#include "daemon/catalogue.h"

#include "daemon/documents.h"
#include "show/files.h"

#include <string.h>

/* More than can be read while a `set` waits. */
#define MAX_SVGS 200

static bool is_same_show(const struct show *a, const struct show *b) {
    return g_strcmp0(a->text, b->text) == 0;
}

static struct show *show_to_fall_back_on(const struct catalogue_source *source) {
    if (source->previous && source->previous->has_show)
        return show_ref(source->previous->show);
    if (!source->saved_text)
        return NULL;
    g_autoptr(GPtrArray) ignored = problems_create();
    return show_parse(source->path, source->saved_text, strlen(source->saved_text), ignored);
}

static struct show *empty_show(const char *path) {
    static const char text[] = "slides: []";
    g_autoptr(GPtrArray) ignored = problems_create();
    return show_parse(path, text, sizeof text - 1, ignored);
}

static void unref_playlist(void *playlist) {
    playlist_unref(playlist);
}

struct catalogue *catalogue_read_config(const struct catalogue_source *source) {
    struct catalogue *catalogue = g_new0(struct catalogue, 1);
    catalogue->problems = problems_create();
    catalogue->playlists = g_hash_table_new_full(NULL, NULL, NULL, unref_playlist);
    catalogue->overlay_files = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    catalogue->variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    catalogue->documents = g_ptr_array_new_with_free_func(g_free);

    const struct catalogue *previous = source->previous;
    struct show *show = show_from_listing(source->path, source->config, catalogue->problems);
    if (!show) {
        catalogue->failure = problem_format(problems_first_error(catalogue->problems));
        show = show_to_fall_back_on(source);
    } else if (previous && previous->has_show && is_same_show(show, previous->show)) {
        show_unref(show);
        show = show_ref(previous->show);
    }
    catalogue->has_show = show != NULL;
    catalogue->show = show ? show : empty_show(source->path);
    show_add_variables(catalogue->show, catalogue->variables);
    return catalogue;
}

struct known_files {
    GHashTable *listings, *page_counts;
};

static struct listing *find_listing(void *data, const char *path, enum listing_mode mode) {
    struct listing *listing = snapshot_find(((struct known_files *)data)->listings, path, mode);
    return listing ? listing_ref(listing) : NULL;
}

static int find_page_count(void *data, const char *path) {
    return GPOINTER_TO_INT(g_hash_table_lookup(((struct known_files *)data)->page_counts, path));
}

static void add_screen(struct catalogue *catalogue, const struct screen_spec *screen,
                       const struct file_source *source) {
    struct file_summary summary = overlays_summary(screen->overlays, source);
    g_hash_table_insert(catalogue->overlay_files, (void *)screen->overlays,
                        g_memdup2(&summary, sizeof summary));
    catalogue->knows_every_file &= !summary.unlisted;
    if (g_hash_table_contains(catalogue->playlists, screen->slides))
        return;
    struct playlist *playlist = playlist_build(catalogue->show, screen->slides, source);
    g_hash_table_insert(catalogue->playlists, (void *)screen->slides, playlist);
    catalogue->knows_every_file &= !playlist->unfinished;
}

static void find_documents(struct catalogue *catalogue, GHashTable *listings) {
    unsigned svgs = 0;
    GHashTableIter all;
    void *listing = NULL;
    g_hash_table_iter_init(&all, listings);
    while (g_hash_table_iter_next(&all, NULL, &listing)) {
        for (guint i = 0; i < ((struct listing *)listing)->files->len; i++) {
            const char *path = listing_path(listing, i);
            const struct listed_file *file = listing_file(listing, i);
            if (!file->is_pdf && !(file_is_named(path, "svg svgz") && ++svgs <= MAX_SVGS))
                continue;
            struct document *document = g_malloc(sizeof *document + strlen(path) + 1);
            document->file = *file;
            memcpy(document->path, path, strlen(path) + 1);
            g_ptr_array_add(catalogue->documents, document);
        }
    }
    catalogue->knows_every_file &= svgs <= MAX_SVGS;
}

void catalogue_build(struct catalogue *catalogue, GHashTable *listings, GHashTable *page_counts) {
    const struct show *show = catalogue->show;
    struct known_files known = {listings, page_counts};
    struct file_source source = {find_listing, find_page_count, &known};
    g_hash_table_remove_all(catalogue->playlists);
    g_ptr_array_set_size(catalogue->documents, 0);
    catalogue->knows_every_file = catalogue->has_show;
    add_screen(catalogue, &show->display, &source);
    for (size_t i = 0; i < show->output_count; i++)
        add_screen(catalogue, &show->outputs[i], &source);
    find_documents(catalogue, listings);
}

void catalogue_destroy(struct catalogue *catalogue) {
    if (!catalogue)
        return;
    g_ptr_array_unref(catalogue->documents);
    g_ptr_array_unref(catalogue->problems);
    g_hash_table_unref(catalogue->playlists);
    g_hash_table_unref(catalogue->overlay_files);
    g_hash_table_unref(catalogue->variables);
    g_free(catalogue->storage_problem);
    g_free(catalogue->failure);
    show_unref(catalogue->show);
    g_free(catalogue);
}

struct stage_setup catalogue_setup(const struct catalogue *catalogue, const char *output) {
    const struct screen_spec *screen = show_screen(catalogue->show, output);
    const struct file_summary *files =
        g_hash_table_lookup(catalogue->overlay_files, screen->overlays);
    return (struct stage_setup){
        .playlist = g_hash_table_lookup(catalogue->playlists, screen->slides),
        .overlays = screen->overlays,
        .overlay_files = *files,
        .storage_problem = catalogue->storage_problem,
        .config_problem = catalogue->has_show ? NULL : catalogue->failure,
    };
}

static const struct entry *find_in(const struct catalogue *catalogue, const char *output,
                                   const char *name, struct playlist **playlist) {
    *playlist = catalogue_setup(catalogue, output).playlist;
    return playlist_find(*playlist, name);
}

const struct entry *catalogue_find(const struct catalogue *catalogue, const char *output,
                                   const char *name, struct playlist **playlist) {
    const struct entry *entry = find_in(catalogue, output, name, playlist);
    if (!entry)
        entry = find_in(catalogue, NULL, name, playlist);
    for (size_t i = 0; !entry && i < catalogue->show->output_count; i++)
        entry = find_in(catalogue, catalogue->show->outputs[i].output, name, playlist);
    return entry;
}
