/* A path can change at any of its components, so each folder on the way is watched for the next
 * name, through symbolic links too. */
#include "daemon/watcher.h"

#include "base/alarm.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#define SETTLE (150 * USEC_PER_MSEC)
#define LONGEST_BURST (2 * USEC_PER_SEC)
#define POLL_INTERVAL (20 * USEC_PER_SEC)
#define MOST_LINKS 16
#define EVENTS (IN_CREATE | IN_DELETE | IN_MOVE | IN_CLOSE_WRITE | IN_ATTRIB | IN_ONLYDIR)
#define EVERYTHING "/"

struct watch_list {
    GHashTable *names; /* by watch descriptor, a set of names or of EVERYTHING */
    bool needs_polling;
};

struct watcher {
    void (*changed)(void *data);
    void *data;
    int inotify, mounts;
    sd_event_source *inotify_source, *mounts_source, *timer;
    struct watch_list *list;
    usec burst_began; /* 0 between bursts */
};

struct survey {
    int inotify;
    struct watch_list *list;
    GHashTable *descriptors; /* by folder */
    GHashTable *followed;
};

/* The kernel hears nothing of what another machine writes. */
static bool is_remote(const char *folder) {
    struct statfs system;
    uint32_t type = statfs(folder, &system) == 0 ? (uint32_t)system.f_type : 0;
    return type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC ||
           type == FUSE_SUPER_MAGIC || type == V9FS_MAGIC;
}

static void watch_name(const struct survey *survey, const char *folder, const char *name) {
    void *descriptor = g_hash_table_lookup(survey->descriptors, folder);
    if (!descriptor) {
        int added = inotify_add_watch(survey->inotify, folder, EVENTS);
        bool absent = added < 0 && (errno == ENOENT || errno == ENOTDIR);
        survey->list->needs_polling |= added < 0 ? !absent : is_remote(folder);
        descriptor = GINT_TO_POINTER(added);
        g_hash_table_insert(survey->descriptors, g_strdup(folder), descriptor);
    }
    GHashTable *names = g_hash_table_lookup(survey->list->names, descriptor);
    if (!names) {
        names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_insert(survey->list->names, descriptor, names);
    }
    g_hash_table_add(names, g_strdup(name));
}

static void watch_path(const struct survey *survey, const char *given, int links) {
    char *path = g_strdup(given);
    while (g_hash_table_add(survey->followed, path)) {
        char *folder = g_path_get_dirname(path);
        g_autofree char *name = g_path_get_basename(path);
        g_autofree char *target = g_file_read_link(path, NULL);
        if (!g_str_equal(name, "/"))
            watch_name(survey, folder, name);
        if (target && links < MOST_LINKS) {
            g_autofree char *whole =
                g_build_filename(g_path_is_absolute(target) ? "" : folder, target, NULL);
            watch_path(survey, whole, links + 1);
        }
        path = folder;
    }
}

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

struct watch_list *watcher_prepare(const struct watcher *watcher, const GPtrArray *files,
                                   const GPtrArray *folders) {
    g_autoptr(GHashTable) descriptors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) followed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct survey survey = {watcher->inotify, watch_list_create(), descriptors, followed};
    for (guint i = 0; i < files->len; i++)
        watch_path(&survey, files->pdata[i], 0);
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *inside = g_build_filename(folders->pdata[i], ".", NULL);
        watch_path(&survey, inside, 0);
        watch_name(&survey, inside, EVERYTHING);
    }
    g_hash_table_remove(survey.list->names, GINT_TO_POINTER(-1));
    return survey.list;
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

bool watcher_install(struct watcher *watcher, struct watch_list *list) {
    struct watch_list *old = watcher->list;
    bool more = g_hash_table_find(list->names, watches_more_than, old) != NULL;
    watcher->list = list;
    g_hash_table_foreach(old->names, drop_if_unused, watcher);
    watch_list_destroy(old);
    if (!watcher->burst_began)
        alarm_set(watcher->timer,
                  list->needs_polling ? clock_monotonic() + POLL_INTERVAL : USEC_NEVER);
    return more;
}

static void note_change(struct watcher *watcher) {
    usec now = clock_monotonic();
    watcher->burst_began = watcher->burst_began ? watcher->burst_began : now;
    alarm_set(watcher->timer, MIN(now + SETTLE, watcher->burst_began + LONGEST_BURST));
}

static bool matters(const struct watcher *watcher, const struct inotify_event *event) {
    GHashTable *names = g_hash_table_lookup(watcher->list->names, GINT_TO_POINTER(event->wd));
    if (!names || event->len == 0)
        return event->mask & IN_Q_OVERFLOW;
    return g_hash_table_contains(names, event->name) ||
           (event->name[0] != '.' && g_hash_table_contains(names, EVERYTHING));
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
