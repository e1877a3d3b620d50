#include "web/content/upkeep.h"

#include "web/content/background.h"
#include "web/content/trash.h"

#include <sys/stat.h>

#define INTERVAL G_TIME_SPAN_HOUR
/* While the show is not known, as when the daemon is still starting. */
#define RETRY_INTERVAL (10 * G_TIME_SPAN_SECOND)

struct upkeep {
    const struct web_site *site;
    GAsyncQueue *stop;
    GThread *thread;
};

static int open_folder(const struct live_show *live, guint index) {
    const struct show_folder *folder = live->folders->pdata[index];
    return folder->path ? folder_open(folder->path, false, NULL) : -1;
}

static bool share_a_disk(int one, int other) {
    struct stat first, second;
    return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev;
}

bool upkeep_make_room(const struct live_show *live, int folder, uint64_t bytes) {
    for (guint i = 0; i < live->folders->len && !folder_has_room(folder, bytes); i++) {
        g_auto(Descriptor) other = open_folder(live, i);
        if (other >= 0 && share_a_disk(folder, other))
            trash_empty(other, 0);
    }
    return folder_has_room(folder, bytes);
}

static bool tidy(const struct web_site *site) {
    g_autoptr(LiveShow) live = live_show_load(site, NULL);
    for (guint i = 0; live && i < live->folders->len; i++) {
        g_auto(Descriptor) folder = open_folder(live, i);
        if (folder < 0)
            continue;
        folder_sweep_drafts(folder);
        trash_empty(folder, folder_has_room(folder, 0) ? TRASH_KEEP_SECONDS : 0);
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
