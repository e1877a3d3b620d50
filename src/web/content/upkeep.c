#include "web/content/upkeep.h"

#include "web/content/aside.h"
#include "web/content/background.h"
#include "web/content/trash.h"

#include <fcntl.h>
#include <sys/stat.h>

#define INTERVAL G_TIME_SPAN_HOUR
/* While the show is not known, as when the daemon is still starting. */
#define RETRY_INTERVAL (10 * G_TIME_SPAN_SECOND)
#define ROOM_PATIENCE (5 * G_TIME_SPAN_SECOND)
#define ROOM_POLL_INTERVAL (10 * G_TIME_SPAN_MILLISECOND)

struct upkeep {
    const struct web_site *site;
    GAsyncQueue *stop;
    GThread *thread;
};

/* A deletion, or what one restore replaced in one folder. */
struct spare {
    char *folder, *name;
    const char *store; /* TRASH_NAME or ASIDE_NAME */
    int64_t time, keep_seconds;
    struct stat status;
};

static void clear_spare(void *data) {
    struct spare *spare = data;
    g_free(spare->folder);
    g_free(spare->name);
}

static int by_age(const void *first, const void *second) {
    const struct spare *one = first, *other = second;
    if (one->time != other->time)
        return one->time < other->time ? -1 : 1;
    return (int)(one->status.st_mtim.tv_nsec - other->status.st_mtim.tv_nsec);
}

static int open_store(const char *path, const char *store) {
    g_auto(Descriptor) folder = folder_open(path, false, NULL);
    return folder < 0 ? -1 : folder_open_child(folder, store, false, NULL);
}

static void add_spares(GArray *spares, GHashTable *seen, const char *path, bool is_trash) {
    struct spare spare = {.store = is_trash ? TRASH_NAME : ASIDE_NAME,
                          .keep_seconds = is_trash ? TRASH_KEEP_SECONDS : ASIDE_KEEP_SECONDS};
    g_auto(Descriptor) store = open_store(path, spare.store);
    /* Two paths may lead to one folder. */
    if (store < 0 || fstat(store, &spare.status) < 0 ||
        !g_hash_table_add(seen, g_strdup_printf("%ju %ju", (uintmax_t)spare.status.st_dev,
                                                (uintmax_t)spare.status.st_ino)))
        return;
    g_autoptr(GPtrArray) names = folder_list(store);
    for (guint i = 0; i < names->len; i++) {
        if (fstatat(store, names->pdata[i], &spare.status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        spare.folder = g_strdup(path);
        spare.name = g_strdup(names->pdata[i]);
        spare.time = is_trash ? g_ascii_strtoll(spare.name, NULL, 10) : spare.status.st_mtime;
        g_array_append_val(spares, spare);
    }
}

/* Oldest first. `live` may be NULL. */
static GArray *list_spares(const struct web_site *site, const struct live_show *live) {
    g_autoptr(GPtrArray) paths = aside_list_folders(site->state);
    g_ptr_array_add(paths, g_strdup(site->state));
    for (guint i = 0; live && i < live->folders->len; i++) {
        const struct show_folder *folder = live->folders->pdata[i];
        if (folder->path)
            g_ptr_array_add(paths, g_strdup(folder->path));
    }
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *spares = g_array_new(FALSE, FALSE, sizeof(struct spare));
    g_array_set_clear_func(spares, clear_spare);
    for (guint i = 0; i < paths->len; i++) {
        add_spares(spares, seen, paths->pdata[i], true);
        add_spares(spares, seen, paths->pdata[i], false);
    }
    g_array_sort(spares, by_age);
    return spares;
}

static void remove_spare(const struct spare *spare) {
    g_auto(Descriptor) folder = folder_open(spare->folder, false, NULL);
    g_auto(Descriptor) store = open_store(spare->folder, spare->store);
    if (folder < 0 || store < 0)
        return;
    folder_lock(folder);
    folder_remove(store, spare->name);
}

static uint64_t measure_spare(const struct spare *spare, dev_t disk) {
    g_auto(Descriptor) store =
        spare->status.st_dev == disk ? open_store(spare->folder, spare->store) : -1;
    return store < 0 ? 0 : folder_measure(store, spare->name);
}

/* The kernel may free a removed file's space a moment later, as when a confined worker has just
 * read it. */
static bool wait_for_room(int folder, uint64_t bytes) {
    gint64 deadline = g_get_monotonic_time() + ROOM_PATIENCE;
    while (!folder_has_room(folder, bytes)) {
        if (g_get_monotonic_time() > deadline)
            return false;
        g_usleep(ROOM_POLL_INTERVAL);
    }
    return true;
}

bool upkeep_make_room(const struct web_site *site, int folder, uint64_t bytes) {
    uint64_t shortage = folder_shortage(folder, bytes), found = 0;
    struct stat status;
    if (shortage == 0 || fstat(folder, &status) < 0)
        return shortage == 0;
    g_autoptr(LiveShow) live = live_show_load(site, NULL);
    g_autoptr(GArray) spares = list_spares(site, live);
    guint count = 0;
    while (count < spares->len && found < shortage)
        found += measure_spare(&g_array_index(spares, struct spare, count++), status.st_dev);
    if (found < shortage)
        return folder_has_room(folder, bytes);
    for (guint i = 0; i < count; i++) {
        const struct spare *spare = &g_array_index(spares, struct spare, i);
        if (spare->status.st_dev == status.st_dev)
            remove_spare(spare);
    }
    return wait_for_room(folder, bytes);
}

static bool tidy(const struct web_site *site) {
    g_autoptr(LiveShow) live = live_show_load(site, NULL);
    for (guint i = 0; live && i < live->folders->len; i++) {
        const char *path = ((const struct show_folder *)live->folders->pdata[i])->path;
        g_auto(Descriptor) folder = path ? folder_open(path, false, NULL) : -1;
        if (folder >= 0)
            folder_sweep_drafts(folder);
    }
    g_autoptr(GArray) spares = list_spares(site, live);
    int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    for (guint i = 0; i < spares->len; i++) {
        const struct spare *spare = &g_array_index(spares, struct spare, i);
        g_auto(Descriptor) folder = folder_open(spare->folder, false, NULL);
        if (spare->time <= now - spare->keep_seconds || !folder_has_room(folder, 0))
            remove_spare(spare);
    }
    return live != NULL;
}

static void *run(void *data) {
    const struct upkeep *upkeep = data;
    for (bool stops = false; !stops;)
        stops = g_async_queue_timeout_pop(upkeep->stop,
                                          tidy(upkeep->site) ? INTERVAL : RETRY_INTERVAL) != NULL;
    return NULL;
}

void *upkeep_start(const struct web_site *site) {
    background_sweep(site);
    struct upkeep *upkeep = g_new(struct upkeep, 1);
    *upkeep = (struct upkeep){site, g_async_queue_new(), NULL};
    upkeep->thread = g_thread_new("upkeep", run, upkeep);
    return upkeep;
}

void upkeep_stop(void *data) {
    struct upkeep *upkeep = data;
    g_async_queue_push(upkeep->stop, upkeep);
    g_thread_join(upkeep->thread);
    g_async_queue_unref(upkeep->stop);
    g_free(upkeep);
}
