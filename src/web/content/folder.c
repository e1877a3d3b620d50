#include "web/content/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#define DRAFT_PREFIX ".swelter-draft-"
#define RESERVE_BYTES (UINT64_C(256) << 20)
/* The daemon reads them as a member of the group, whatever this service's umask. */
#define FILE_MODE 0664
#define FOLDER_MODE 0775
#define MAX_VERSIONED_BYTES ((size_t)64 << 20)

static bool check_name(const char *name, GError **error) {
    if (*name && !strchr(name, '/') && !g_str_equal(name, ".") && !g_str_equal(name, ".."))
        return true;
    return content_refuse(error, CONTENT_INVALID, "That is not the name of a file in the folder.");
}

/* A chmod afterwards would clear the setgid bit that it inherits. Other threads share the umask for
 * that moment, but what is private has a mode of its own. */
static bool make_folder(int parent, const char *name) {
    static GMutex masking;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&masking);
    (void)locker;
    mode_t mask = umask(0777 & ~FOLDER_MODE);
    bool is_made = mkdirat(parent, name, FOLDER_MODE) == 0;
    umask(mask);
    return is_made;
}

static int open_folder_at(int parent, const char *name, int flags, bool create, GError **error) {
    bool is_new = create && make_folder(parent, name);
    int why_not_made = create && !is_new && errno != EEXIST ? errno : 0;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
    if (fd < 0) {
        errno = why_not_made ? why_not_made : errno;
        content_refuse_errno(error, name);
    } else if (is_new) {
        g_auto(Descriptor) above = openat(fd, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (above >= 0)
            fsync(above);
    }
    return fd;
}

int folder_open(const char *path, bool create, GError **error) {
    return open_folder_at(AT_FDCWD, path, 0, create, error);
}

int folder_open_child(int folder, const char *name, bool create, GError **error) {
    return check_name(name, error) ? open_folder_at(folder, name, O_NOFOLLOW, create, error) : -1;
}

int folder_open_parent(int folder, const char *relative, GError **error) {
    g_auto(GStrv) steps = g_strsplit(relative, "/", 0);
    int at = open_folder_at(folder, ".", 0, false, error);
    for (char **step = steps; at >= 0 && step[0] && step[1]; step++) {
        int next = folder_open_child(at, *step, false, error);
        close(at);
        at = next;
    }
    return at;
}

bool folder_is_writable(const char *path) {
    if (access(path, R_OK | W_OK | X_OK) == 0)
        return true;
    if (errno != ENOENT)
        return false;
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    g_autofree char *parent = g_path_get_dirname(plain);
    return access(parent, W_OK | X_OK) == 0;
}

void folder_lock(int folder) {
    (void)TEMP_FAILURE_RETRY(flock(folder, LOCK_EX));
}

GPtrArray *folder_list(int folder) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    struct dirent **items = NULL;
    int count = scandirat(folder, ".", &items, NULL, NULL);
    for (int i = 0; i < count; i++) {
        if (check_name(items[i]->d_name, NULL))
            g_ptr_array_add(names, g_strdup(items[i]->d_name));
        free(items[i]);
    }
    free(items);
    return names;
}

bool folder_has(int folder, const char *name) {
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

void folder_remove(int folder, const char *name) {
    if (!check_name(name, NULL) || unlinkat(folder, name, 0) == 0)
        return;
    g_auto(Descriptor) inner = folder_open_child(folder, name, false, NULL);
    if (inner < 0)
        return;
    g_autoptr(GPtrArray) names = folder_list(inner);
    for (guint i = 0; i < names->len; i++)
        folder_remove(inner, names->pdata[i]);
    unlinkat(folder, name, AT_REMOVEDIR);
}

uint64_t folder_measure(int folder, const char *name) {
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return 0;
    uint64_t bytes = (uint64_t)status.st_blocks * S_BLKSIZE;
    if (!S_ISDIR(status.st_mode))
        return status.st_nlink == 1 ? bytes : 0;
    g_auto(Descriptor) inner = folder_open_child(folder, name, false, NULL);
    if (inner < 0)
        return bytes;
    g_autoptr(GPtrArray) names = folder_list(inner);
    for (guint i = 0; i < names->len; i++)
        bytes += folder_measure(inner, names->pdata[i]);
    return bytes;
}

uint64_t folder_shortage(int folder, uint64_t bytes) {
    struct statvfs disk;
    if (fstatvfs(folder, &disk) < 0 || disk.f_blocks == 0)
        return 0;
    uint64_t needed = bytes + MIN(RESERVE_BYTES, (uint64_t)disk.f_blocks * disk.f_frsize / 10);
    return needed - MIN(needed, (uint64_t)disk.f_bavail * disk.f_frsize);
}

bool folder_has_room(int folder, uint64_t bytes) {
    return folder_shortage(folder, bytes) == 0;
}

int folder_open_file(int folder, const char *name, GError **error) {
    if (!check_name(name, error))
        return -1;
    /* Without O_NONBLOCK, opening a pipe would wait for its writer. */
    int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0) {
        content_refuse_errno(error, name);
    } else if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode)) {
        g_set_error(error, CONTENT_ERROR, CONTENT_READ_ONLY, "That is not a plain file.");
        close(fd);
        fd = -1;
    }
    return fd;
}

GBytes *folder_read(int folder, const char *name, size_t limit, GError **error) {
    GError *unopened = NULL;
    g_auto(Descriptor) fd = folder_open_file(folder, name, &unopened);
    if (g_error_matches(unopened, CONTENT_ERROR, CONTENT_NOT_FOUND)) {
        g_error_free(unopened);
        return g_bytes_new_static("", 0);
    }
    if (fd < 0) {
        g_propagate_error(error, unopened);
        return NULL;
    }
    g_autoptr(GString) content = g_string_new(NULL);
    char piece[16384];
    for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(fd, piece, sizeof piece))) != 0;) {
        if (size < 0) {
            content_refuse_errno(error, name);
            return NULL;
        }
        g_string_append_len(content, piece, size);
        if (content->len > limit) {
            g_set_error(error, CONTENT_ERROR, CONTENT_TOO_LARGE, "The file is too large to edit.");
            return NULL;
        }
    }
    return g_string_free_to_bytes(g_steal_pointer(&content));
}

char *content_version(GBytes *content) {
    char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
    sum[20] = '\0';
    return sum;
}

static bool check_version(int folder, const char *name, const char *version, GError **error) {
    g_autoptr(GBytes) content = folder_read(folder, name, MAX_VERSIONED_BYTES, error);
    if (!content)
        return false;
    g_autofree char *current = content_version(content);
    if (!g_str_equal(current, version))
        return content_refuse(error, CONTENT_CONFLICT, CHANGED_MEANWHILE);
    return true;
}

bool folder_write(int folder, const char *name, GBytes *content, const char *version,
                  GError **error) {
    folder_lock(folder);
    g_autoptr(Draft) draft = draft_create(folder, error);
    if (!draft ||
        !draft_append(draft, g_bytes_get_data(content, NULL), g_bytes_get_size(content), error))
        return false;
    /* A text editor takes no lock, so the slow part goes before the look at the version. */
    if (fsync(draft->fd) < 0)
        return content_refuse_errno(error, name);
    return (!version || check_version(folder, name, version, error)) &&
           draft_publish(draft, name, true, error);
}

/* A draft is locked for as long as it is in use, which this makes true from its first moment. */
static GMutex sweeping;

struct draft *draft_create(int folder, GError **error) {
    struct draft draft = {.folder = folder};
    g_snprintf(draft.name, sizeof draft.name, DRAFT_PREFIX "%08x%08x", g_random_int(),
               g_random_int());
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sweeping);
    (void)locker;
    draft.fd = openat(folder, draft.name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    if (draft.fd < 0) {
        content_refuse_errno(error, "The folder");
        return NULL;
    }
    fchmod(draft.fd, FILE_MODE);
    flock(draft.fd, LOCK_EX);
    return g_memdup2(&draft, sizeof draft);
}

bool draft_append(struct draft *draft, const void *bytes, size_t size, GError **error) {
    for (size_t done = 0; done < size;) {
        ssize_t written =
            TEMP_FAILURE_RETRY(write(draft->fd, (const char *)bytes + done, size - done));
        if (written < 0)
            return content_refuse_errno(error, "the file");
        done += (size_t)written;
    }
    return true;
}

bool draft_publish(struct draft *draft, const char *name, bool replace, GError **error) {
    if (!check_name(name, error))
        return false;
    if (fsync(draft->fd) < 0)
        return content_refuse_errno(error, name);
    /* Network file systems have no RENAME_NOREPLACE. */
    folder_lock(draft->folder);
    if (!replace && folder_has(draft->folder, name))
        return content_refuse(error, CONTENT_CONFLICT, "That name is taken.");
    if (renameat(draft->folder, draft->name, draft->folder, name) < 0)
        return content_refuse_errno(error, name);
    draft->name[0] = '\0';
    if (fsync(draft->folder) != 0)
        return content_refuse_errno(error, name);
    return true;
}

void draft_destroy(struct draft *draft) {
    if (!draft)
        return;
    if (draft->name[0])
        unlinkat(draft->folder, draft->name, 0);
    close(draft->fd);
    g_free(draft);
}

void folder_sweep_drafts(int folder) {
    g_autoptr(GPtrArray) names = folder_list(folder);
    for (guint i = 0; i < names->len; i++) {
        if (!g_str_has_prefix(names->pdata[i], DRAFT_PREFIX))
            continue;
        g_mutex_lock(&sweeping);
        g_auto(Descriptor) fd = folder_open_file(folder, names->pdata[i], NULL);
        g_mutex_unlock(&sweeping);
        if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
            unlinkat(folder, names->pdata[i], 0);
    }
}
