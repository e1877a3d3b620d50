#include "web/manage/restore.h"

#include "base/log.h"
#include "web/content/aside.h"
#include "web/content/folder.h"
#include "web/content/upkeep.h"
#include "web/manage/error.h"
#include "web/manage/journal.h"
#include "web/manage/manifest.h"
#include "web/manage/trial.h"
#include "web/manage/unpack.h"

#include <string.h>

static GMutex restoring;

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

static bool check_room(const struct web_site *site, int folder, uint64_t bytes, GError **error) {
    if (!upkeep_make_room(site, folder, bytes))
        return content_refuse(
            error, CONTENT_NO_SPACE,
            "There is no room to restore this backup, which takes twice its size.");
    return true;
}

void restore_begin(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    struct upload upload = {.folder = open_roomy_folder(exchange_site(exchange), &error)};
    uint64_t length = (uint64_t)CLAMP(exchange_length(exchange), 0, INT64_MAX / 4);
    if (upload.folder >= 0) {
        folder_sweep_drafts(upload.folder);
        if (check_room(exchange_site(exchange), upload.folder, 2 * length, &error))
            upload.zip = draft_create(upload.folder, &error);
        exchange_set_data(exchange, g_memdup2(&upload, sizeof upload), upload_destroy);
    }
    if (!upload.zip)
        manage_reply(exchange, NULL, error);
}

void restore_receive(struct web_exchange *exchange, const void *bytes, size_t size) {
    const struct upload *upload = exchange_data(exchange);
    g_autoptr(GError) error = NULL;
    if (!check_room(exchange_site(exchange), upload->folder, size, &error) ||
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
    g_autofree char *path = g_build_filename(state, ASIDE_NAME, NULL);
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
    g_autoptr(Swap) swap = map ? swap_create(site->state) : NULL;
    if (!swap || !add_settings(swap, settings, zip->manifest, error))
        return -1;
    int count = unpack_files(zip, holdings, map, swap, error);
    bool restored = count >= 0 && remove_the_rest(swap, holdings, map, error) &&
                    keep_aside(site->state, swap, present, error) &&
                    swap_commit(swap, json_object_get(zip->manifest, "variables"), error) &&
                    manifest_set_variables(zip->manifest, site->daemon, error);
    journal_remove(site->state);
    return restored ? count : -1;
}

void restore_finish(struct web_exchange *exchange) {
    const struct upload *upload = exchange_data(exchange);
    g_autoptr(GError) error = NULL;
    struct unpack zip;
    g_mutex_lock(&restoring);
    int count = unpack_open(&zip, exchange_site(exchange), upload->zip->fd, &error)
                    ? restore(exchange_site(exchange), &zip, &error)
                    : -1;
    g_mutex_unlock(&restoring);
    unpack_finish(&zip);
    manage_reply(exchange, count >= 0 ? json_pack("{s:i}", "restored", count) : NULL, error);
}

struct recovery {
    const struct web_site *site;
    GAsyncQueue *stop;
    GThread *thread;
};

/* False while they have to wait for the daemon. */
static bool recover_variables(const struct web_site *site) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&restoring);
    (void)locker;
    g_autoptr(GError) error = NULL;
    json_auto_t *journal = journal_read(site->state, JOURNAL_VARIABLES, NULL);
    if (!journal)
        return true;
    json_auto_t *status =
        daemon_client_ask(site->daemon, json_pack("{s:s}", "command", "status"), NULL);
    if (!status)
        return false;
    if (!manifest_set_variables(journal, site->daemon, &error))
        log_error("%s", error->message);
    journal_remove(site->state);
    return true;
}

static void *run_recovery(void *data) {
    const struct recovery *recovery = data;
    for (bool stops = false; !stops;)
        stops = recover_variables(recovery->site) ||
                g_async_queue_timeout_pop(recovery->stop, G_TIME_SPAN_SECOND);
    return NULL;
}

struct recovery *restore_recover(const struct web_site *site) {
    g_autoptr(GError) error = NULL;
    if (!swap_recover(site->state, &error))
        log_error("cannot finish a restore that was broken off: %s", error->message);
    struct recovery *recovery = g_new(struct recovery, 1);
    *recovery = (struct recovery){site, g_async_queue_new(), NULL};
    recovery->thread = g_thread_new("recovery", run_recovery, recovery);
    return recovery;
}

void restore_stop_recovery(struct recovery *recovery) {
    g_async_queue_push(recovery->stop, recovery);
    g_thread_join(recovery->thread);
    g_async_queue_unref(recovery->stop);
    g_free(recovery);
}
