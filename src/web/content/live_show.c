#include "web/content/live_show.h"

#include "web/content/folder.h"

#include <string.h>

#define MEMORY_NAME "show.json"
#define MAX_ID_NAME 24

char *content_id(const char *name, const char *key) {
    GString *id = g_string_new(NULL);
    for (const char *at = name; *at && id->len < MAX_ID_NAME; at++) {
        if (g_ascii_isalnum(*at))
            g_string_append_c(id, g_ascii_tolower(*at));
    }
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    g_string_append_printf(id, "%s%.12s", id->len > 0 ? "-" : "", sum);
    return g_string_free(id, FALSE);
}

static json_t *lasting_part(const json_t *status) {
    json_t *outputs = json_array();
    const json_t *all = json_object_get(status, "outputs");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *output = json_array_get(all, i);
        json_array_append_new(outputs, json_pack("{s:O*, s:O*, s:O*, s:O*}", "name",
                                                 json_object_get(output, "name"), "width",
                                                 json_object_get(output, "width"), "height",
                                                 json_object_get(output, "height"), "rotate",
                                                 json_object_get(output, "rotate")));
    }
    return json_pack("{s:O*, s:O*, s:o}", "show", json_object_get(status, "show"), "cache",
                     json_object_get(status, "cache"), "outputs", outputs);
}

static json_t *find_status(const struct web_site *site) {
    g_autofree char *path = g_build_filename(site->state, MEMORY_NAME, NULL);
    json_t *remembered = json_load_file(path, 0, NULL);
    json_t *status = daemon_client_ask(site->daemon, json_pack("{s:s}", "command", "status"), NULL);
    if (!status)
        return remembered;
    json_t *lasting = lasting_part(status);
    if (!json_equal(lasting, remembered)) {
        char *text = json_dumps(lasting, 0);
        g_file_set_contents(path, text, -1, NULL);
        free(text);
    }
    json_decref(lasting);
    json_decref(remembered);
    return status;
}

/* As the viewer sees the first output that plays `screen`. */
static struct view upright_view(const struct live_show *live, const struct screen_spec *screen) {
    json_t *outputs = json_object_get(live->status, "outputs");
    int width = 1920, height = 1080, rotation = screen->rotate;
    for (size_t i = json_array_size(outputs); i > 0; i--) {
        json_t *output = json_array_get(outputs, i - 1);
        const char *name = json_string_value(json_object_get(output, "name"));
        if (!screen->output || show_screen(live->show, name) == screen)
            json_unpack(output, "{s:i, s:i, s:i}", "width", &width, "height", &height, "rotate",
                        &rotation);
    }
    struct screen_spec upright = *screen;
    upright.rotate = 0;
    bool sideways = rotation % 180 != 0;
    return screen_view(&upright, MAX(1, sideways ? height : width),
                       MAX(1, sideways ? width : height), 0);
}

static void folder_destroy(void *data) {
    struct show_folder *folder = data;
    g_free(folder->id);
    g_free(folder->name);
    g_free(folder->path);
    g_free(folder);
}

static void add_once(struct live_show *live, struct show_folder folder, const char *name,
                     const char *key) {
    folder.name = g_utf8_make_valid(name, -1);
    g_autofree char *base = g_path_get_basename(key);
    folder.id = content_id(base, key);
    struct show_folder *kept = g_memdup2(&folder, sizeof folder);
    if (live_show_find(live, folder.id, NULL))
        folder_destroy(kept);
    else
        g_ptr_array_add(live->folders, kept);
}

static bool is_folder(const struct slide_spec *slide) {
    return slide->path && slide->source != SOURCE_FILE &&
           (slide->source == SOURCE_FOLDER || g_str_has_suffix(slide->path, "/") ||
            g_file_test(slide->path, G_FILE_TEST_IS_DIR));
}

/* A list with no folder is added itself, if it is given a `name`. */
static void add_list(struct live_show *live, struct show_folder where, const char *name) {
    bool has_folder = false;
    for (size_t i = 0; i < where.list->count; i++) {
        struct show_folder folder = where;
        folder.spec = &where.list->items[i];
        if (!is_folder(folder.spec))
            continue;
        has_folder = true;
        folder.path = g_canonicalize_filename(folder.spec->path, "/");
        g_autofree char *base = g_path_get_basename(folder.path);
        add_once(live, folder, folder.spec->name ? folder.spec->name : base, folder.path);
    }
    if (has_folder || !name || where.list->count == 0 || where.list->items->is_backdrop)
        return;
    bool is_of_zone = where.zone && !where.zone->is_main;
    g_autofree char *key = g_strconcat(is_of_zone ? "zone/" : "screen/", name, NULL);
    add_once(live, where, name, key);
}

static void add_zones(struct live_show *live, const struct zone_list *zones, struct view screen) {
    for (size_t i = 0; zones && i < zones->count; i++) {
        const struct zone_spec *zone = &zones->items[i];
        struct show_folder where = {.list = &zone->slides,
                                    .zone = zone,
                                    .view = zone_spec_view(zone, &screen, view_canvas(&screen))};
        add_list(live, where, zone->is_main ? "main" : zone->name);
        where.list = &zone->fallback;
        add_list(live, where, NULL);
    }
}

static void find_folders(struct live_show *live) {
    const struct show *show = live->show;
    for (size_t i = 0; i <= show->output_count; i++) {
        const struct screen_spec *screen = i == 0 ? &show->display : &show->outputs[i - 1];
        struct show_folder where = {.list = screen->slides, .view = upright_view(live, screen)};
        if (i == 0 || screen->slides != show->display.slides)
            add_list(live, where, screen->output ? screen->output : "main");
        add_zones(live, screen->zones, where.view);
        for (size_t k = 0; k < screen->slides->count; k++)
            add_zones(live, screen->slides->items[k].zones, where.view);
    }
    add_list(
        live,
        (struct show_folder){.list = &show->fallback, .view = upright_view(live, &show->display)},
        NULL);
}

/* Takes over `status`. */
static struct live_show *read_show(json_t *status, struct show_parts parts, GError **error) {
    g_autoptr(LiveShow) live = g_rc_box_new0(struct live_show);
    live->problems = problems_create();
    live->folders = g_ptr_array_new_with_free_func(folder_destroy);
    live->status = status;
    const char *path = json_string_value(json_object_get(status, "show"));
    if (!path) {
        g_set_error(error, CONTENT_ERROR, CONTENT_NO_SHOW,
                    "The screen is not running, so it is not known what it plays.");
        return NULL;
    }
    g_autoptr(Listing) config = listing_source_direct(NULL, path, LIST_CONFIG);
    live->show = show_from_listing(path, config, parts, live->problems);
    if (!live->show) {
        g_autofree char *why = problem_format(problems_first_error(live->problems));
        g_set_error(error, CONTENT_ERROR, CONTENT_BROKEN_SHOW, "The config cannot be read: %s",
                    why);
        return NULL;
    }
    find_folders(live);
    return g_steal_pointer(&live);
}

struct live_show *live_show_load(const struct web_site *site, GError **error) {
    return read_show(find_status(site), (struct show_parts){.list = listing_source_direct}, error);
}

struct trial {
    const char *path;
    GBytes *playlist;
};

static struct listing *list_with_trial(void *data, const char *path, enum listing_mode mode) {
    const struct trial *trial = data;
    struct listing *listing = listing_source_direct(NULL, path, mode);
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    if (mode & LIST_ONLY_PLAYLIST && g_str_equal(plain, trial->path)) {
        g_bytes_unref(listing->text);
        listing->text = g_bytes_ref(trial->playlist);
    }
    return listing;
}

static bool was_read_with(const struct live_show *live, const struct show_folder *folder,
                          GBytes *playlist) {
    if (!folder->spec)
        return true;
    g_autofree char *path = g_build_filename(folder->spec->path, PLAYLIST_NAME, NULL);
    const char *text = g_hash_table_lookup(live->show->parts, path);
    g_autoptr(GBytes) used = text ? g_bytes_new_static(text, strlen(text)) : NULL;
    return folder->spec->playlist && used && g_bytes_equal(used, playlist);
}

struct live_show *live_show_try(const struct live_show *live, const struct show_folder *folder,
                                GBytes *playlist, GError **error) {
    if (was_read_with(live, folder, playlist))
        return g_rc_box_acquire((struct live_show *)live);
    struct trial trial = {folder->path, playlist};
    return read_show(json_incref(live->status),
                     (struct show_parts){.list = list_with_trial, .data = &trial}, error);
}

static void live_show_finish(void *data) {
    struct live_show *live = data;
    g_ptr_array_unref(live->folders);
    g_ptr_array_unref(live->problems);
    json_decref(live->status);
    show_unref(live->show);
}

void live_show_destroy(struct live_show *live) {
    if (live)
        g_rc_box_release_full(live, live_show_finish);
}

const struct show_folder *live_show_find(const struct live_show *live, const char *id,
                                         GError **error) {
    for (guint i = 0; i < live->folders->len; i++) {
        const struct show_folder *folder = live->folders->pdata[i];
        if (g_str_equal(folder->id, id))
            return folder;
    }
    g_set_error(error, CONTENT_ERROR, CONTENT_NOT_FOUND, "The show has no such playlist.");
    return NULL;
}

const char *show_folder_why_not(const struct show_folder *folder) {
    if (!folder->path)
        return "no_folder";
    return folder_is_writable(folder->path) ? NULL : "no_permission";
}

int show_folder_open_to_write(const struct show_folder *folder, GError **error) {
    if (!show_folder_why_not(folder))
        return folder_open(folder->path, true, error);
    if (folder->path)
        g_set_error(error, CONTENT_ERROR, CONTENT_READ_ONLY,
                    "The page may not write to %s. Let its user and its service write there.",
                    folder->path);
    else
        g_set_error(error, CONTENT_ERROR, CONTENT_READ_ONLY,
                    "These slides are listed in the config. Add a folder to that list.");
    return -1;
}
