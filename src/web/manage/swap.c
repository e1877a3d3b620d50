#include "web/manage/swap.h"

#include "base/log.h"
#include "web/content/folder.h"
#include "web/manage/error.h"
#include "web/manage/holdings.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define WAITING ".swelter-restoring"
#define FILE_MODE 0664

struct target {
    int fd, waiting;
    struct stat status;
    GHashTable *changed; /* the relative paths, borrowed from the changes */
};

struct change {
    struct target *target;
    char *relative;
    char waiting[12]; /* its name there; "" for a removal */
    bool is_needless, is_aside, is_in;
};

struct swap {
    char *name;
    GPtrArray *targets;
    GArray *changes;
};

static void clear_waiting(int waiting) {
    g_autoptr(GPtrArray) names = folder_list(waiting);
    for (guint i = 0; i < names->len; i++)
        unlinkat(waiting, names->pdata[i], 0);
}

static void target_destroy(void *data) {
    struct target *target = data;
    clear_waiting(target->waiting);
    unlinkat(target->fd, WAITING, AT_REMOVEDIR);
    close(target->waiting);
    close(target->fd);
    g_hash_table_unref(target->changed);
    g_free(target);
}

static void clear_change(void *change) {
    g_free(((struct change *)change)->relative);
}

struct swap *swap_create(void) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    struct swap swap = {.name = g_date_time_format(now, "%F-%H%M%S-%f"),
                        .targets = g_ptr_array_new_with_free_func(target_destroy),
                        .changes = g_array_new(FALSE, FALSE, sizeof(struct change))};
    g_array_set_clear_func(swap.changes, clear_change);
    return g_memdup2(&swap, sizeof swap);
}

void swap_destroy(struct swap *swap) {
    if (!swap)
        return;
    g_ptr_array_unref(swap->targets);
    g_array_unref(swap->changes);
    g_free(swap->name);
    g_free(swap);
}

const char *swap_name(const struct swap *swap) {
    return swap->name;
}

static struct target *find_target(struct swap *swap, const char *path, GError **error) {
    g_autofree char *above = g_path_get_dirname(path);
    /* On a fresh box, the side zone's folder may be two levels down. */
    g_auto(Descriptor) made = folder_open(above, true, NULL);
    (void)made;
    g_auto(Descriptor) fd = folder_open(path, true, error);
    struct target target = {0};
    if (fd < 0 || (fstat(fd, &target.status) < 0 && !content_refuse_errno(error, path)))
        return NULL;
    /* Two paths may lead to one folder, which cannot be locked twice. */
    for (guint i = 0; i < swap->targets->len; i++) {
        struct target *known = swap->targets->pdata[i];
        if (known->status.st_dev == target.status.st_dev &&
            known->status.st_ino == target.status.st_ino)
            return known;
    }
    target.waiting = folder_open_child(fd, WAITING, true, error);
    if (target.waiting < 0)
        return NULL;
    clear_waiting(target.waiting); /* of what a power cut left */
    target.fd = g_steal_fd(&fd);
    target.changed = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_add(swap->targets, g_memdup2(&target, sizeof target));
    return swap->targets->pdata[swap->targets->len - 1];
}

static struct change *add_change(struct swap *swap, struct target *target, const char *relative) {
    struct change change = {.target = target, .relative = g_strdup(relative)};
    g_hash_table_add(target->changed, change.relative);
    g_array_append_val(swap->changes, change);
    return &g_array_index(swap->changes, struct change, swap->changes->len - 1);
}

int swap_add(struct swap *swap, const char *folder, const char *relative, GError **error) {
    struct target *target = find_target(swap, folder, error);
    if (target && g_hash_table_contains(target->changed, relative))
        (void)manage_refuse(error, MANAGE_BAD_BACKUP, "The backup holds %s twice.", relative);
    else if (target) {
        struct change *change = add_change(swap, target, relative);
        g_snprintf(change->waiting, sizeof change->waiting, "%u", swap->changes->len);
        int fd = openat(target->waiting, change->waiting, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                        FILE_MODE);
        if (fd >= 0)
            fchmod(fd, FILE_MODE);
        else
            content_refuse_errno(error, relative);
        return fd;
    }
    return -1;
}

bool swap_remove(struct swap *swap, const char *folder, const char *relative, GError **error) {
    struct target *target = find_target(swap, folder, error);
    if (target && !g_hash_table_contains(target->changed, relative))
        add_change(swap, target, relative);
    return target != NULL;
}

static bool is_as_before(const struct change *change) {
    const char *name = NULL;
    g_auto(Descriptor) parent =
        holdings_open_parent(change->target->fd, change->relative, false, &name, NULL);
    g_auto(Descriptor) old = parent >= 0 ? folder_open_file(parent, name, NULL) : -1;
    g_auto(Descriptor) new = folder_open_file(change->target->waiting, change->waiting, NULL);
    char old_piece[16384], new_piece[sizeof old_piece];
    for (;;) {
        ssize_t size = read(old, old_piece, sizeof old_piece);
        if (size < 0 || read(new, new_piece, sizeof new_piece) != size ||
            memcmp(old_piece, new_piece, (size_t)size) != 0)
            return false;
        if (size == 0)
            return true;
    }
}

static int open_aside(const struct swap *swap, const struct change *change, GError **error) {
    g_autofree char *path = g_strjoin("/", SWAP_ASIDE, swap->name, change->relative, NULL);
    const char *name = NULL;
    return holdings_open_parent(change->target->fd, path, true, &name, error);
}

static bool apply(const struct swap *swap, struct change *change, GError **error) {
    const char *name = NULL;
    g_auto(Descriptor) parent =
        holdings_open_parent(change->target->fd, change->relative, true, &name, error);
    struct stat status;
    if (parent < 0)
        return false;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        if (S_ISDIR(status.st_mode))
            return manage_refuse(error, MANAGE_OTHER_SHOW,
                                 "%s is a file in the backup, but a folder here.",
                                 change->relative);
        g_auto(Descriptor) aside = open_aside(swap, change, error);
        if (aside < 0)
            return false;
        change->is_aside = renameat(parent, name, aside, name) == 0;
        if (!change->is_aside)
            return content_refuse_errno(error, name);
    }
    if (!*change->waiting)
        return true;
    change->is_in = renameat(change->target->waiting, change->waiting, parent, name) == 0;
    return change->is_in || content_refuse_errno(error, name);
}

static void undo(const struct swap *swap, const struct change *change) {
    const char *name = NULL;
    g_auto(Descriptor) parent =
        holdings_open_parent(change->target->fd, change->relative, false, &name, NULL);
    if (change->is_in)
        unlinkat(parent, name, 0);
    g_auto(Descriptor) aside = change->is_aside ? open_aside(swap, change, NULL) : -1;
    if (change->is_aside && renameat(aside, name, parent, name) < 0)
        log_error("%s could not be put back, and stays in " SWAP_ASIDE, change->relative);
}

/* One flush for each folder's file system costs less than one for each of thousands of files. */
static bool flush(const struct swap *swap, GError **error) {
    for (guint i = 0; i < swap->targets->len; i++) {
        if (syncfs(((struct target *)swap->targets->pdata[i])->fd) < 0)
            return content_refuse_errno(error, "The disk");
    }
    return true;
}

bool swap_commit(struct swap *swap, GError **error) {
    struct change *changes = (void *)swap->changes->data;
    for (guint i = 0; i < swap->changes->len; i++) {
        changes[i].is_needless = *changes[i].waiting && is_as_before(&changes[i]);
        if (changes[i].is_needless)
            unlinkat(changes[i].target->waiting, changes[i].waiting, 0);
    }
    if (!flush(swap, error))
        return false;
    for (guint i = 0; i < swap->targets->len; i++)
        folder_lock(((struct target *)swap->targets->pdata[i])->fd);
    for (guint i = 0; i < swap->changes->len; i++) {
        if (changes[i].is_needless || apply(swap, &changes[i], error))
            continue;
        for (guint k = i + 1; k > 0; k--)
            undo(swap, &changes[k - 1]);
        return false;
    }
    return flush(swap, error);
}
