/* A path can change at any of its components, so each folder on the way is watched for the next
 * name, through symbolic links too. */
#include "disk/helper/list.h"

#include "base/path.h"
#include "base/process.h"
#include "disk/helper/mounts.h"

#include <errno.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/vfs.h>

#define MAX_LINKS 16
#define EVENTS (IN_CREATE | IN_DELETE | IN_MOVE | IN_CLOSE_WRITE | IN_ATTRIB | IN_ONLYDIR)

struct watches {
    GVariantBuilder names;
    GHashTable *followed;
    bool needs_polling;
};

/* The kernel hears nothing of what another machine writes. */
static bool is_remote(const char *folder) {
    struct statfs system;
    uint32_t type = statfs(folder, &system) == 0 ? (uint32_t)system.f_type : 0;
    return type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC ||
           type == FUSE_SUPER_MAGIC || type == V9FS_MAGIC;
}

static void watch_name(struct watches *watches, const char *folder, const char *name) {
    int descriptor = inotify_add_watch(PROCESS_EXTRA_FILE, folder, EVENTS);
    if (descriptor >= 0) {
        g_variant_builder_add(&watches->names, "(i^ay)", descriptor, name);
        watches->needs_polling = watches->needs_polling || is_remote(folder);
    } else if (errno != ENOENT && errno != ENOTDIR) {
        watches->needs_polling = true;
    }
}

static void watch_path(struct watches *watches, const char *given, int links) {
    char *path = path_find(given);
    while (g_hash_table_add(watches->followed, path)) {
        char *folder = g_path_get_dirname(path);
        g_autofree char *name = g_path_get_basename(path);
        g_autofree char *target = g_file_read_link(path, NULL);
        if (!g_str_equal(name, "/"))
            watch_name(watches, folder, name);
        if (target && links < MAX_LINKS) {
            g_autofree char *whole =
                g_build_filename(g_path_is_absolute(target) ? "" : folder, target, NULL);
            watch_path(watches, whole, links + 1);
        }
        path = folder;
    }
}

static GVariant *watch(const char *path, const GPtrArray *folders) {
    g_autoptr(GHashTable) followed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct watches watches = {.followed = followed};
    g_variant_builder_init(&watches.names, G_VARIANT_TYPE("a(iay)"));
    watch_path(&watches, path, 0);
    for (guint i = 0; i < folders->len && mounts_enter(folders->pdata[i]); i++) {
        g_autofree char *found = path_find(folders->pdata[i]);
        g_autofree char *inside = g_build_filename(found, ".", NULL);
        watch_path(&watches, inside, 0);
        watch_name(&watches, inside, DISK_WATCH_EVERYTHING);
    }
    return g_variant_new(DISK_WATCHES_TYPE, &watches.names, watches.needs_polling);
}

GVariant *list_and_watch(GVariant *arguments, GError **error) {
    g_autofree char *path = NULL;
    unsigned mode = 0;
    g_variant_get(arguments, DISK_LIST_ARGUMENTS, &path, &mode);
    g_autoptr(Listing) listing = listing_make(path, mode, mounts_enter, error);
    if (!listing)
        return NULL;
    return g_variant_new("(@*@*)", listing_pack(listing), watch(path, listing->folders));
}
