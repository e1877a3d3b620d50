#include "web/manage/swap.h"

#include "base/log.h"
#include "web/content/aside.h"
#include "web/content/folder.h"
#include "web/manage/error.h"
#include "web/manage/holdings.h"
#include "web/manage/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#define WAITING ".swelter-restoring"
#define FILE_MODE 0664
#define COPY_BYTES ((size_t)1 << 30)

struct target {
    char *path;
    int fd, waiting;
    struct stat status;
    GHashTable *changed; /* the relative paths, borrowed from the changes */
};

struct change {
    struct target *target;
    char *relative;
    char waiting[12]; /* its name there; "" for a removal */
    bool is_needless;
};

struct swap {
    const char *state;
    bool is_loading; /* from a journal, so the files that are waiting must stay */
    char *name;
    GPtrArray *targets;
    GArray *changes;
};

static void target_destroy(void *data) {
    struct target *target = data;
    close(target->waiting);
    close(target->fd);
    g_hash_table_unref(target->changed);
    g_free(target->path);
    g_free(target);
}

static void clear_change(void *change) {
    g_free(((struct change *)change)->relative);
}

static struct swap *make_swap(const char *state, char *name) {
    struct swap swap = {.state = state,
                        .name = name,
                        .targets = g_ptr_array_new_with_free_func(target_destroy),
                        .changes = g_array_new(FALSE, FALSE, sizeof(struct change))};
    g_array_set_clear_func(swap.changes, clear_change);
    return g_memdup2(&swap, sizeof swap);
}

struct swap *swap_create(const char *state) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    journal_remove(state);
    return make_swap(state, g_date_time_format(now, "%F-%H%M%S-%f"));
}

void swap_destroy(struct swap *swap) {
    if (!swap)
        return;
    for (guint i = 0; !swap->is_loading && i < swap->targets->len; i++)
        folder_remove(((struct target *)swap->targets->pdata[i])->fd, WAITING);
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
    g_auto(Descriptor) made = folder_open(above, !swap->is_loading, NULL);
    (void)made;
    g_auto(Descriptor) fd = folder_open(path, !swap->is_loading, error);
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
    if (!aside_note_folder(swap->state, path, error))
        return NULL;
    if (!swap->is_loading)
        folder_remove(fd, WAITING);
    target.waiting = folder_open_child(fd, WAITING, !swap->is_loading, error);
    if (target.waiting < 0)
        return NULL;
    target.path = g_strdup(path);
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

static int open_aside(const struct swap *swap, const struct change *change, bool create,
                      GError **error) {
    g_autofree char *path = g_strjoin("/", ASIDE_NAME, swap->name, change->relative, NULL);
    const char *name = NULL;
    return holdings_open_parent(change->target->fd, path, create, &name, error);
}

static bool copy_file(int from, const char *name, int to, const char *new_name) {
    g_auto(Descriptor) fd = folder_open_file(from, name, NULL);
    g_autoptr(Draft) draft = fd < 0 ? NULL : draft_create(to, NULL);
    struct stat status;
    if (!draft || fstat(fd, &status) < 0)
        return false;
    ssize_t size = 1;
    while (size > 0)
        size = sendfile(draft->fd, fd, NULL, COPY_BYTES);
    futimens(draft->fd, (struct timespec[]){status.st_atim, status.st_mtim});
    return size == 0 && draft_publish(draft, new_name, true, NULL);
}

/* So that another file can be renamed over it with no moment between. FAT has no links, and another
 * user's file may not be linked to. Only what cannot be copied either is moved. */
static bool keep(int from, const char *name, int to, const char *new_name) {
    return linkat(from, name, to, new_name, 0) == 0 || copy_file(from, name, to, new_name) ||
           renameat(from, name, to, new_name) == 0;
}

/* This and `undo` go by what is on the disk, so a crash at any step of either can be followed by
 * the other. */
static bool is_in(const struct change *change) {
    return *change->waiting && !folder_has(change->target->waiting, change->waiting);
}

static bool apply(const struct swap *swap, const struct change *change, GError **error) {
    if (change->is_needless || is_in(change))
        return true;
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
        g_auto(Descriptor) aside = open_aside(swap, change, true, error);
        if (aside < 0)
            return false;
        if (!folder_has(aside, name) &&
            !(*change->waiting ? keep(parent, name, aside, name)
                               : renameat(parent, name, aside, name) == 0))
            return content_refuse_errno(error, name);
    }
    if (*change->waiting && renameat(change->target->waiting, change->waiting, parent, name) != 0)
        return content_refuse_errno(error, name);
    return true;
}

static bool undo(const struct swap *swap, const struct change *change) {
    const char *name = NULL;
    g_auto(Descriptor) parent =
        holdings_open_parent(change->target->fd, change->relative, false, &name, NULL);
    g_auto(Descriptor) aside = open_aside(swap, change, false, NULL);
    bool has_old = aside >= 0 && folder_has(aside, name), was_in = is_in(change);
    int waiting = change->target->waiting;
    if (was_in && !has_old)
        return renameat(parent, name, waiting, change->waiting) == 0;
    if (was_in && !keep(parent, name, waiting, change->waiting))
        return false;
    /* Renaming one link over another to the same file leaves both. */
    return !has_old || (renameat(aside, name, parent, name) == 0 &&
                        (unlinkat(aside, name, 0) == 0 || errno == ENOENT));
}

/* One flush for each folder's file system costs less than one for each of thousands of files. */
static bool flush(const struct swap *swap, GError **error) {
    for (guint i = 0; i < swap->targets->len; i++) {
        if (syncfs(((struct target *)swap->targets->pdata[i])->fd) < 0)
            return content_refuse_errno(error, "The disk");
    }
    return true;
}

static bool carry_out(const struct swap *swap, GError **error) {
    const struct change *changes = (void *)swap->changes->data;
    for (guint i = 0; i < swap->targets->len; i++)
        folder_lock(((struct target *)swap->targets->pdata[i])->fd);
    bool is_done = true;
    for (guint i = 0; is_done && i < swap->changes->len; i++)
        is_done = apply(swap, &changes[i], error);
    if (is_done && flush(swap, error))
        return true;
    for (guint i = swap->changes->len; i > 0; i--) {
        if (!changes[i - 1].is_needless && !undo(swap, &changes[i - 1]))
            log_error("%s could not be put back; see " ASIDE_NAME, changes[i - 1].relative);
    }
    flush(swap, NULL);
    return false;
}

static bool finish(const struct swap *swap, GError **error) {
    if (carry_out(swap, error) && journal_advance(swap->state, error))
        return true;
    journal_remove(swap->state);
    return false;
}

/* Escaped as in an address, since a path need not be text. */
static json_t *describe_change(const struct change *change) {
    g_autofree char *folder = g_uri_escape_string(change->target->path, "/", FALSE);
    g_autofree char *relative = g_uri_escape_string(change->relative, "/", FALSE);
    return json_pack("[s, s, s]", folder, relative, change->waiting);
}

bool swap_commit(struct swap *swap, json_t *variables, GError **error) {
    json_t *described = json_array();
    json_auto_t *journal = json_pack("{s:s, s:o, s:O}", "name", swap->name, "changes", described,
                                     "variables", variables);
    for (guint i = 0; i < swap->changes->len; i++) {
        struct change *change = &g_array_index(swap->changes, struct change, i);
        change->is_needless = *change->waiting && is_as_before(change);
        if (change->is_needless)
            unlinkat(change->target->waiting, change->waiting, 0);
        else
            json_array_append_new(described, describe_change(change));
    }
    if (flush(swap, error) && journal_write(swap->state, journal, error))
        return finish(swap, error);
    journal_remove(swap->state);
    return false;
}

static bool read_change(struct swap *swap, json_t *item, GError **error) {
    const char *folder = NULL, *relative = NULL, *waiting = NULL;
    bool is_whole = json_unpack(item, "[s, s, s]", &folder, &relative, &waiting) == 0;
    g_autofree char *path = is_whole ? g_uri_unescape_string(folder, NULL) : NULL;
    g_autofree char *name = is_whole ? g_uri_unescape_string(relative, NULL) : NULL;
    if (!path || !name)
        return content_refuse(error, CONTENT_STORAGE, "its journal is damaged");
    struct target *target = find_target(swap, path, error);
    struct change *change = target ? add_change(swap, target, name) : NULL;
    if (change)
        g_strlcpy(change->waiting, waiting, sizeof change->waiting);
    return change != NULL;
}

/* While a folder is out of reach, the journal and the files stay for another start. */
static bool resume(const char *state, json_t *journal, GError **error) {
    const char *name = json_string_value(json_object_get(journal, "name"));
    g_autoptr(Swap) swap = make_swap(state, g_strdup(name ? name : ""));
    swap->is_loading = true;
    json_t *item = NULL;
    size_t i = 0;
    json_array_foreach(json_object_get(journal, "changes"), i, item) {
        if (!read_change(swap, item, error))
            return false;
    }
    swap->is_loading = false;
    return finish(swap, error);
}

bool swap_recover(const char *state, GError **error) {
    GError *unread = NULL;
    json_auto_t *journal = journal_read(state, JOURNAL_FILES, &unread);
    if (unread) {
        g_propagate_error(error, unread);
        return false;
    }
    if (journal && !resume(state, journal, error))
        return false;
    if (journal)
        log_info("put in the rest of the files of a restore that was broken off");
    g_autoptr(GPtrArray) paths = aside_list_folders(state);
    for (guint i = 0; i < paths->len; i++) {
        g_auto(Descriptor) folder = folder_open(paths->pdata[i], false, NULL);
        if (folder >= 0)
            folder_remove(folder, WAITING);
    }
    return true;
}
