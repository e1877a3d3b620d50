#include "disk/watcher.h"

#include "base/alarm.h"
#include "base/log.h"
#include "base/path.h"
#include "disk/wire.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#define SETTLE (150 * USEC_PER_MSEC)
#define MAX_BURST (2 * USEC_PER_SEC)
#define POLL_INTERVAL (20 * USEC_PER_SEC)

struct watch_list {
    GHashTable *names; /* by watch descriptor, a set of names or of DISK_WATCH_EVERYTHING */
    bool needs_polling;
};

struct watcher {
    void (*changed)(void *data);
    void *data;
    int inotify, mounts;
    sd_event_source *inotify_source, *mounts_source, *timer;
    struct watch_list *list;
    usec burst_began; /* 0 between bursts */
    usec looked_at;   /* when `changed` was last called */
};

static void unref_table(void *table) {
    g_hash_table_unref(table);
}

static struct watch_list *watch_list_create(void) {
    struct watch_list *list = g_new0(struct watch_list, 1);
    list->names = g_hash_table_new_full(NULL, NULL, NULL, unref_table);
    return list;
}

static void watch_list_destroy(struct watch_list *list) {
    g_hash_table_unref(list->names);
    g_free(list);
}

static void add_watches(void *watches, void *data) {
    struct watch_list *list = data;
    g_autoptr(GVariantIter) pairs = NULL;
    gboolean needs_polling = FALSE;
    g_variant_get(watches, DISK_WATCHES_TYPE, &pairs, &needs_polling);
    list->needs_polling = list->needs_polling || needs_polling;
    int descriptor = 0;
    char *name = NULL;
    while (g_variant_iter_next(pairs, "(i^ay)", &descriptor, &name)) {
        GHashTable *names = g_hash_table_lookup(list->names, GINT_TO_POINTER(descriptor));
        if (!names) {
            names = g_hash_table_new_full(path_hash, path_equal, g_free, NULL);
            g_hash_table_insert(list->names, GINT_TO_POINTER(descriptor), names);
        }
        g_hash_table_add(names, name);
    }
}

int watcher_inotify(const struct watcher *watcher) {
    return watcher->inotify;
}

static gboolean is_missing_from(void *name, void *value, void *names) {
    return !g_hash_table_contains(names, name);
}

static gboolean watches_more_than(void *descriptor, void *names, void *list) {
    GHashTable *before = g_hash_table_lookup(((struct watch_list *)list)->names, descriptor);
    return !before || g_hash_table_find(names, is_missing_from, before);
}

static void drop_if_unused(void *descriptor, void *names, void *data) {
    const struct watcher *watcher = data;
    if (!g_hash_table_contains(watcher->list->names, descriptor))
        inotify_rm_watch(watcher->inotify, GPOINTER_TO_INT(descriptor));
}

bool watcher_install(struct watcher *watcher, const GPtrArray *watches) {
    struct watch_list *old = watcher->list, *list = watch_list_create();
    g_ptr_array_foreach((GPtrArray *)watches, add_watches, list);
    bool more = g_hash_table_find(list->names, watches_more_than, old) != NULL;
    watcher->list = list;
    g_hash_table_foreach(old->names, drop_if_unused, watcher);
    watch_list_destroy(old);
    if (!watcher->burst_began)
        alarm_set(watcher->timer,
                  list->needs_polling ? watcher->looked_at + POLL_INTERVAL : USEC_NEVER);
    return more;
}

static void note_change(struct watcher *watcher) {
    usec now = clock_monotonic();
    watcher->burst_began = watcher->burst_began ? watcher->burst_began : now;
    alarm_set(watcher->timer, MIN(now + SETTLE, watcher->burst_began + MAX_BURST));
}

static bool matters(const struct watcher *watcher, const struct inotify_event *event) {
    GHashTable *names = g_hash_table_lookup(watcher->list->names, GINT_TO_POINTER(event->wd));
    if (!names || event->len == 0)
        return event->mask & IN_Q_OVERFLOW;
    return g_hash_table_contains(names, event->name) ||
           (event->name[0] != '.' && g_hash_table_contains(names, DISK_WATCH_EVERYTHING));
}

static int on_inotify(sd_event_source *source, int fd, uint32_t events, void *watcher) {
    _Alignas(struct inotify_event) char buffer[16384];
    ssize_t size = read(fd, buffer, sizeof buffer);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const void *)(buffer + at);
        if (matters(watcher, event))
            note_change(watcher);
        at += (ssize_t)(sizeof *event + event->len);
    }
    return 0;
}

static int on_mounts(sd_event_source *source, int fd, uint32_t events, void *watcher) {
    note_change(watcher);
    return 0;
}

static int on_settled(sd_event_source *source, uint64_t now, void *data) {
    struct watcher *watcher = data;
    watcher->burst_began = 0;
    watcher->looked_at = clock_monotonic();
    watcher->changed(watcher->data);
    return 0;
}

struct watcher *watcher_create(sd_event *loop, void (*changed)(void *data), void *data) {
    struct watcher *watcher = g_new(struct watcher, 1);
    *watcher = (struct watcher){.changed = changed,
                                .data = data,
                                .inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
                                .mounts = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC),
                                .timer = alarm_create(loop, on_settled, watcher),
                                .looked_at = clock_monotonic(),
                                .list = watch_list_create()};
    if (watcher->inotify < 0 || sd_event_add_io(loop, &watcher->inotify_source, watcher->inotify,
                                                EPOLLIN, on_inotify, watcher) < 0)
        log_warning("inotify is unavailable, so files are looked at every %g s",
                    usec_to_seconds(POLL_INTERVAL));
    if (watcher->mounts >= 0)
        sd_event_add_io(loop, &watcher->mounts_source, watcher->mounts, EPOLLPRI, on_mounts,
                        watcher);
    return watcher;
}

void watcher_destroy(struct watcher *watcher) {
    if (!watcher)
        return;
    sd_event_source_disable_unref(watcher->inotify_source);
    sd_event_source_disable_unref(watcher->mounts_source);
    sd_event_source_disable_unref(watcher->timer);
    close(watcher->inotify);
    close(watcher->mounts);
    watch_list_destroy(watcher->list);
    g_free(watcher);
}
