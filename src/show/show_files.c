#include "show/show_files.h"

#include "base/text.h"

static void unref_playlist(void *playlist) {
    playlist_unref(playlist);
}

struct show_files *show_files_create(struct show *show) {
    struct show_files *files = g_atomic_rc_box_new0(struct show_files);
    *files = (struct show_files){.show = show_ref(show),
                                 .playlists = g_ptr_array_new_with_free_func(unref_playlist),
                                 .by_slides = g_hash_table_new(NULL, NULL),
                                 .by_overlays = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return files;
}

static void add_zone_list(GPtrArray *lists, const struct zone_list *zones) {
    if (zones && !g_ptr_array_find(lists, zones, NULL))
        g_ptr_array_add(lists, (void *)zones);
}

/* Of struct zone_spec, each once. */
static GPtrArray *zones_of(const struct show *show, const struct screen_spec *screen) {
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    add_zone_list(lists, screen->zones);
    for (size_t i = 0; i < screen->slides->count; i++)
        add_zone_list(lists, screen->slides->items[i].zones);
    for (size_t i = 0; i < show->fallback.count; i++)
        add_zone_list(lists, show->fallback.items[i].zones);
    GPtrArray *zones = g_ptr_array_new();
    for (guint i = 0; i < lists->len; i++) {
        const struct zone_list *list = lists->pdata[i];
        for (size_t k = 0; k < list->count; k++)
            g_ptr_array_add(zones, &list->items[k]);
    }
    return zones;
}

static void add_playlist(struct show_files *files, const struct slide_list *slides,
                         struct playlist *playlist) {
    g_ptr_array_add(files->playlists, playlist);
    g_hash_table_insert(files->by_slides, (void *)slides, playlist);
    files->unfinished |= playlist->unfinished;
}

static void add_overlays(struct show_files *files, const struct overlay_list *overlays,
                         const struct file_source *source) {
    struct file_summary summary = overlays_summary(overlays, source);
    g_hash_table_insert(files->by_overlays, (void *)overlays, g_memdup2(&summary, sizeof summary));
    files->unfinished |= summary.unlisted;
}

void show_files_add_screen(struct show_files *files, const struct screen_spec *screen,
                           const struct file_source *source) {
    if (!show_files_playlist(files, screen->slides))
        add_playlist(files, screen->slides, playlist_build(files->show, screen->slides, source));
    add_overlays(files, screen->overlays, source);
    g_autoptr(GPtrArray) zones = zones_of(files->show, screen);
    for (guint i = 0; i < zones->len; i++) {
        const struct zone_spec *zone = zones->pdata[i];
        if (show_files_playlist(files, &zone->slides))
            continue;
        add_playlist(files, &zone->slides, playlist_build_zone(files->show, zone, source));
        add_overlays(files, &zone->overlays, source);
    }
}

struct show_files *show_files_ref(struct show_files *files) {
    return g_atomic_rc_box_acquire(files);
}

static void show_files_finish(void *data) {
    struct show_files *files = data;
    g_ptr_array_unref(files->playlists);
    g_hash_table_unref(files->by_slides);
    g_hash_table_unref(files->by_overlays);
    show_unref(files->show);
}

void show_files_unref(struct show_files *files) {
    if (files)
        g_atomic_rc_box_release_full(files, show_files_finish);
}

struct playlist *show_files_playlist(const struct show_files *files,
                                     const struct slide_list *slides) {
    return g_hash_table_lookup(files->by_slides, slides);
}

struct file_summary show_files_overlays(const struct show_files *files,
                                        const struct overlay_list *overlays) {
    return *(const struct file_summary *)g_hash_table_lookup(files->by_overlays, overlays);
}

GPtrArray *show_files_list_zones(const struct show_files *files, const struct screen_spec *screen) {
    GPtrArray *zones = zones_of(files->show, screen);
    for (guint i = 0; i < zones->len; i++)
        zones->pdata[i] =
            show_files_playlist(files, &((struct zone_spec *)zones->pdata[i])->slides);
    return zones;
}

GPtrArray *show_files_find(const struct show_files *files, const struct screen_spec *screen,
                           const char *zone) {
    if (!zone) {
        GPtrArray *main = g_ptr_array_new();
        g_ptr_array_add(main, show_files_playlist(files, screen->slides));
        return main;
    }
    GPtrArray *found = show_files_list_zones(files, screen);
    for (guint i = found->len; i > 0; i--) {
        if (!g_str_equal(playlist_zone_name(found->pdata[i - 1]), zone))
            g_ptr_array_remove_index(found, i - 1);
    }
    return found;
}

const struct entry *playlists_find(const GPtrArray *playlists, const char *name,
                                   struct playlist **playlist) {
    const struct entry *entry = NULL;
    for (guint i = 0; !entry && i < playlists->len; i++) {
        entry = playlist_find(playlists->pdata[i], name);
        if (playlist)
            *playlist = playlists->pdata[i];
    }
    return entry;
}

static GPtrArray *zone_names(const GPtrArray *zones) {
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < zones->len; i++) {
        const char *name = playlist_zone_name(zones->pdata[i]);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (void *)name);
    }
    return names;
}

char *playlists_join_zone_names(const GPtrArray *zones) {
    g_autoptr(GPtrArray) names = zone_names(zones);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(", ", (char **)names->pdata);
}

char *playlists_describe_unknown_zone(const GPtrArray *zones, const char *name) {
    g_autoptr(GPtrArray) names = zone_names(zones);
    const char *nearest = text_nearest(name, (const char *const *)names->pdata, names->len);
    if (nearest)
        return g_strdup_printf("no zone named \"%s\"; did you mean \"%s\"?", name, nearest);
    g_autofree char *all = playlists_join_zone_names(zones);
    return g_strdup_printf("no zone named \"%s\"; %s%s", name,
                           *all ? "the zones are: " : "there are no zones", all);
}
