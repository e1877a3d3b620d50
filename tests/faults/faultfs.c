/* Usage: faultfs FOLDER CONTROL MOUNTPOINT [OPTION...]
 *
 * Mounts FOLDER again, with nothing cached. CONTROL is a symbolic link whose text says how to
 * behave just now: "FAULT OPERATIONS [PART OF A PATH]".
 *
 *   FAULT       none, hang, fail (EIO), deny (EACCES), full (ENOSPC), slow (a megabyte a second),
 *               lag (20 ms for each request) or sync (3 s for each write)
 *
 *   OPERATIONS  all, read, or late (reads past the first 512 KiB)
 *
 * A request that hangs has been taken from the kernel, so its process cannot even be killed. */
#define FUSE_USE_VERSION 31

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fuse.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HANG_POLL_USEC 20000
#define LAG_USEC 20000
#define SYNC_USEC 3000000
#define LATE_OFFSET 524288

enum operation { LOOK, READ, LATE_READ, WRITE };

static int root;
static const char *control;

static char *fault_for(const char *path, enum operation operation) {
    g_autofree char *text = g_file_read_link(control, NULL);
    g_auto(GStrv) words = g_strsplit(text ? text : "none all", " ", 3);
    bool is_chosen = operation == LATE_READ ||
                     g_str_equal(words[1], operation == READ ? "read" : "") ||
                     g_str_equal(words[1], "all");
    bool applies = is_chosen && (!words[2] || (path && strstr(path, words[2])));
    return g_strdup(applies ? words[0] : "none");
}

/* Returns 0 or a negative errno value. */
static int suffer(const char *path, enum operation operation, size_t size) {
    for (;;) {
        g_autofree char *fault = fault_for(path, operation);
        if (g_str_equal(fault, "lag"))
            g_usleep(LAG_USEC);
        if (g_str_equal(fault, "sync") && operation == WRITE && size > 0)
            g_usleep(SYNC_USEC);
        if (g_str_equal(fault, "slow"))
            g_usleep(size);
        if (g_str_equal(fault, "fail"))
            return -EIO;
        if (g_str_equal(fault, "deny"))
            return -EACCES;
        if (!g_str_equal(fault, "hang"))
            return g_str_equal(fault, "full") && operation == WRITE ? -ENOSPC : 0;
        g_usleep(HANG_POLL_USEC);
    }
}

static const char *inside(const char *path) {
    return path[1] ? path + 1 : ".";
}

static int result_of(ssize_t value) {
    return value < 0 ? -errno : (int)value;
}

static int on_getattr(const char *path, struct stat *status, struct fuse_file_info *file) {
    int fault = suffer(path, LOOK, 0);
    if (fault)
        return fault;
    return result_of(file ? fstat((int)file->fh, status) : fstatat(root, inside(path), status, 0));
}

static int on_readdir(const char *path, void *buffer, fuse_fill_dir_t fill, off_t offset,
                      struct fuse_file_info *file, enum fuse_readdir_flags flags) {
    int fault = suffer(path, LOOK, 0);
    if (fault)
        return fault;
    int fd = openat(root, inside(path), O_RDONLY | O_DIRECTORY);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return -errno;
    for (const struct dirent *item = NULL; (item = readdir(folder));)
        fill(buffer, item->d_name,
             &(struct stat){.st_ino = item->d_ino, .st_mode = DTTOIF(item->d_type)}, 0, 0);
    return closedir(folder);
}

static int on_create(const char *path, mode_t mode, struct fuse_file_info *file) {
    int fd = suffer(path, file->flags & O_CREAT ? WRITE : LOOK, 0);
    if (fd == 0)
        fd = result_of(openat(root, inside(path), file->flags, mode));
    file->fh = (uint64_t)fd;
    return MIN(fd, 0);
}

static int on_open(const char *path, struct fuse_file_info *file) {
    return on_create(path, 0, file);
}

static int on_read(const char *path, char *buffer, size_t size, off_t offset,
                   struct fuse_file_info *file) {
    int fault = suffer(path, offset < LATE_OFFSET ? READ : LATE_READ, size);
    return fault ? fault : result_of(pread((int)file->fh, buffer, size, offset));
}

static int on_write(const char *path, const char *buffer, size_t size, off_t offset,
                    struct fuse_file_info *file) {
    int fault = suffer(path, WRITE, size);
    return fault ? fault : result_of(pwrite((int)file->fh, buffer, size, offset));
}

static int on_release(const char *path, struct fuse_file_info *file) {
    return result_of(close((int)file->fh));
}

static int on_mkdir(const char *path, mode_t mode) {
    int fault = suffer(path, WRITE, 0);
    return fault ? fault : result_of(mkdirat(root, inside(path), mode));
}

static int on_rename(const char *from, const char *to, unsigned flags) {
    int fault = suffer(from, LOOK, 0);
    return fault ? fault : result_of(renameat2(root, inside(from), root, inside(to), flags));
}

static int on_unlink(const char *path) {
    int fault = suffer(path, LOOK, 0);
    return fault ? fault : result_of(unlinkat(root, inside(path), 0));
}

static void *on_init(struct fuse_conn_info *connection, struct fuse_config *config) {
    connection->max_readahead = 0;
    config->entry_timeout = config->attr_timeout = config->negative_timeout = 0;
    config->use_ino = config->hard_remove = 1;
    return NULL;
}

int main(int argc, char **argv) {
    static const struct fuse_operations operations = {
        .init = on_init,
        .getattr = on_getattr,
        .readdir = on_readdir,
        .create = on_create,
        .open = on_open,
        .read = on_read,
        .write = on_write,
        .release = on_release,
        .mkdir = on_mkdir,
        .rename = on_rename,
        .unlink = on_unlink,
    };
    root = argc > 3 ? open(argv[1], O_RDONLY | O_DIRECTORY) : -1;
    if (root < 0) {
        (void)fputs("Usage: faultfs FOLDER CONTROL MOUNTPOINT [OPTION...]\n", stderr);
        return 2;
    }
    control = argv[2];
    argv[2] = argv[0];
    return fuse_main(argc - 2, argv + 2, &operations, NULL);
}
