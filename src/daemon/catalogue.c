#include "daemon/catalogue.h"

#include "media/load.h"

#include <string.h>

static bool is_same_show(const struct show *a, const struct show *b) {
    return g_strcmp0(a->text, b->text) == 0;
}

static struct show *show_to_fall_back_on(const struct catalogue_source *source) {
    if (source->previous)
        return source->previous->has_show ? show_ref(source->previous->show) : NULL;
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
    catalogue->stamps = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    catalogue->files = g_ptr_array_new();
    catalogue->folders = g_ptr_array_new();

    const struct catalogue *previous = source->previous;
    struct show *show = show_load(source->path, catalogue->problems);
    if (!show) {
        catalogue->failure = problem_format(problems_first_error(catalogue->problems));
        show = show_to_fall_back_on(source);
    } else if (previous && previous->has_show && is_same_show(show, previous->show)) {
        show_unref(show);
        show = show_ref(previous->show);
    }
    catalogue->has_show = show != NULL;
    catalogue->show = show ? show : empty_show(source->path);
    return catalogue;
}

static void list_slides(struct catalogue *catalogue, const struct slide_list *slides,
                        const struct playlist *previous, struct worker *worker) {
    if (g_hash_table_contains(catalogue->playlists, slides))
        return;
    struct playlist *playlist =
        playlist_build(catalogue->show, slides, previous, load_page_count, worker);
    g_hash_table_insert(catalogue->playlists, (void *)slides, playlist);
    g_ptr_array_extend(catalogue->files, playlist->files, NULL, NULL);
    g_ptr_array_extend(catalogue->folders, playlist->folders, NULL, NULL);
}

static void stamp_overlays(struct catalogue *catalogue, const struct overlay_list *overlays) {
    uint64_t stamp = overlays_stamp(overlays, catalogue->files);
    g_hash_table_insert(catalogue->stamps, (void *)overlays, g_memdup2(&stamp, sizeof stamp));
}

void catalogue_list_files(struct catalogue *catalogue, const struct catalogue *previous) {
    const struct show *show = catalogue->show;
    struct worker *worker = worker_create();
    for (size_t i = 0; i <= show->output_count; i++) {
        const struct screen_spec *screen = i == 0 ? &show->display : &show->outputs[i - 1];
        const struct playlist *before =
            previous ? catalogue_setup(previous, screen->output).playlist : NULL;
        list_slides(catalogue, screen->slides, before, worker);
        stamp_overlays(catalogue, screen->overlays);
    }
    worker_destroy(worker);
    g_ptr_array_add(catalogue->files, show->path);
    /* Schedules and clocks follow a change of time zone. */
    g_ptr_array_add(catalogue->files, (void *)"/etc/localtime");
}

void catalogue_destroy(struct catalogue *catalogue) {
    if (!catalogue)
        return;
    g_ptr_array_unref(catalogue->files);
    g_ptr_array_unref(catalogue->folders);
    g_ptr_array_unref(catalogue->problems);
    g_hash_table_unref(catalogue->playlists);
    g_hash_table_unref(catalogue->stamps);
    g_free(catalogue->failure);
    show_unref(catalogue->show);
    g_free(catalogue);
}

struct stage_setup catalogue_setup(const struct catalogue *catalogue, const char *output) {
    const struct screen_spec *screen = show_screen(catalogue->show, output);
    const uint64_t *stamp = g_hash_table_lookup(catalogue->stamps, screen->overlays);
    return (struct stage_setup){
        .playlist = g_hash_table_lookup(catalogue->playlists, screen->slides),
        .overlays = screen->overlays,
        .overlays_stamp = stamp ? *stamp : 0,
        .config_problem = catalogue->has_show ? NULL : catalogue->failure,
    };
}

static const struct entry *find_in(const struct catalogue *catalogue, const char *output,
                                   const char *name, struct playlist **playlist) {
    *playlist = catalogue_setup(catalogue, output).playlist;
    return *playlist ? playlist_find(*playlist, name) : NULL;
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
