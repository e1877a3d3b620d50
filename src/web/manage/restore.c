#include "web/manage/restore.h"

#include "web/content/folder.h"
#include "web/manage/error.h"
#include "web/manage/manifest.h"
#include "web/manage/trial.h"
#include "web/manage/unpack.h"

#include <string.h>

struct upload {
    int folder;
    struct draft *zip;
};

static void upload_destroy(void *data) {
    struct upload *upload = data;
    draft_destroy(upload->zip);
    close(upload->folder);
    g_free(upload);
}

/* Content is likely to be on the largest disk. */
static int open_roomy_folder(const struct web_site *site, GError **error) {
    g_autoptr(LiveShow) live = live_show_load(site, error);
    for (guint i = 0; live && i < live->folders->len; i++) {
        const struct show_folder *folder = live->folders->pdata[i];
        int fd = show_folder_why_not(folder) ? -1 : folder_open(folder->path, false, NULL);
        if (fd >= 0)
            return fd;
    }
    return live ? folder_open(site->state, false, error) : -1;
}

static bool check_room(int folder, uint64_t bytes, GError **error) {
    return folder_has_room(folder, bytes) ||
           content_refuse(error, CONTENT_NO_SPACE,
                          "There is no room to restore this backup, which takes twice its size.");
}

void restore_begin(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    struct upload upload = {.folder = open_roomy_folder(exchange_site(exchange), &error)};
    uint64_t length = (uint64_t)CLAMP(exchange_length(exchange), 0, INT64_MAX / 4);
    if (upload.folder >= 0) {
        folder_sweep_drafts(upload.folder);
        if (check_room(upload.folder, 2 * length, &error))
            upload.zip = draft_create(upload.folder, &error);
        exchange_set_data(exchange, g_memdup2(&upload, sizeof upload), upload_destroy);
    }
    if (!upload.zip)
        manage_reply(exchange, NULL, error);
}

void restore_receive(struct web_exchange *exchange, const void *bytes, size_t size) {
    const struct upload *upload = exchange_data(exchange);
    g_autoptr(GError) error = NULL;
    if (!check_room(upload->folder, size, &error) ||
        !draft_append(upload->zip, bytes, size, &error))
        manage_reply(exchange, NULL, error);
}

static bool add_settings(struct swap *swap, const struct settings *settings, json_t *manifest,
                         GError **error) {
    json_t *wanted = json_object_get(manifest, "settings");
    if (!settings_differ(settings, wanted))
        return true;
    g_autoptr(GBytes) bytes = settings_compose(settings, wanted, error);
    g_autofree char *folder = bytes ? g_path_get_dirname(settings->path) : NULL;
    g_auto(Descriptor) fd = folder ? swap_add(swap, folder, SETTINGS_NAME, error) : -1;
    return fd >= 0 && draft_append(&(struct draft){.fd = fd}, g_bytes_get_data(bytes, NULL),
                                   g_bytes_get_size(bytes), error);
}

static bool remove_the_rest(struct swap *swap, const struct holdings *holdings,
                            const GPtrArray *map, GError **error) {
    for (guint i = 0; i < map->len; i++) {
        const struct holding *holding = map->pdata[i];
        g_autoptr(GPtrArray) files = holding->menu ? NULL : holdings_list(holdings, holding, NULL);
        for (guint k = 0; files && k < files->len; k++) {
            if (!swap_remove(swap, holding->path, files->pdata[k], error))
                return false;
        }
    }
    return true;
}

/* The variables have no file of their own to be moved aside. */
static bool keep_aside(const char *state, const struct swap *swap, const json_t *present,
                       GError **error) {
    g_autofree char *path = g_build_filename(state, "before-restore", NULL);
    g_autofree char *name = g_strconcat(swap_name(swap), ".json", NULL);
    char *text = json_dumps(present, JSON_INDENT(2));
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(text, strlen(text), free, text);
    g_auto(Descriptor) folder = folder_open(path, true, error);
    return folder >= 0 && folder_write(folder, name, bytes, NULL, error);
}

/* Returns the number of files, or -1. */
static int restore(const struct web_site *site, const struct unpack *zip, GError **error) {
    g_autoptr(LiveShow) live = live_show_load(site, error);
    if (!live)
        return -1;
    g_autoptr(Settings) settings = settings_read(live);
    g_autoptr(Holdings) holdings = holdings_find(settings, site->state);
    json_auto_t *present = manifest_make(settings, holdings, error);
    g_autoptr(GPtrArray) map = present ? manifest_map(zip->manifest, holdings, error) : NULL;
    g_autoptr(Swap) swap = swap_create();
    if (!map || !add_settings(swap, settings, zip->manifest, error))
        return -1;
    int count = unpack_files(zip, holdings, map, swap, error);
    bool restored = count >= 0 && remove_the_rest(swap, holdings, map, error) &&
                    keep_aside(site->state, swap, present, error) && swap_commit(swap, error) &&
                    manifest_set_variables(zip->manifest, site->daemon, error);
    return restored ? count : -1;
}

void restore_finish(struct web_exchange *exchange) {
    static GMutex restoring;
    const struct upload *upload = exchange_data(exchange);
    g_autoptr(GError) error = NULL;
    struct unpack zip;
    g_mutex_lock(&restoring);
    int count = unpack_open(&zip, upload->zip->fd, &error)
                    ? restore(exchange_site(exchange), &zip, &error)
                    : -1;
    g_mutex_unlock(&restoring);
    unpack_finish(&zip);
    manage_reply(exchange, count >= 0 ? json_pack("{s:i}", "restored", count) : NULL, error);
}
