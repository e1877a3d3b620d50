#include "web/manage/storage.h"

#include "web/manage/error.h"
#include "web/manage/holdings.h"

#include <sys/statvfs.h>

static json_t *describe(const struct live_show *live, const char *state) {
    g_autoptr(Settings) settings = settings_read(live);
    g_autoptr(Holdings) holdings = holdings_find(settings, state);
    /* The disk is the one that uploads go to. */
    struct statvfs disk = {0};
    bool has_disk = false;
    json_t *playlists = json_array();
    for (guint i = 0; i < live->folders->len; i++) {
        const struct show_folder *folder = live->folders->pdata[i];
        if (!folder->path)
            continue;
        struct holding holding = {.path = folder->path, .is_recursive = folder->spec->recursive};
        uint64_t bytes = 0;
        g_ptr_array_unref(holdings_list(holdings, &holding, &bytes));
        json_array_append_new(playlists, json_pack("{s:s, s:s, s:I}", "id", folder->id, "name",
                                                   folder->name, "bytes", (json_int_t)bytes));
        has_disk = has_disk || (!show_folder_why_not(folder) && statvfs(folder->path, &disk) == 0);
    }
    if (!has_disk)
        statvfs(state, &disk);
    return json_pack("{s:I, s:I, s:o}", "total",
                     (json_int_t)disk.f_blocks * (json_int_t)disk.f_frsize, "free",
                     (json_int_t)disk.f_bavail * (json_int_t)disk.f_frsize, "playlists", playlists);
}

void storage_get(struct web_exchange *exchange) {
    const struct web_site *site = exchange_site(exchange);
    g_autoptr(GError) error = NULL;
    g_autoptr(LiveShow) live = live_show_load(site, &error);
    manage_reply(exchange, live ? describe(live, site->state) : NULL, error);
}
