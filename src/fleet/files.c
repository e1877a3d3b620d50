#include "fleet/files.h"

#include "base/problem.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_OPEN_FOLDERS 16

typedef bool block_taker(void *data, const void *bytes, size_t size);

bool files_fail(GError **error, const char *action, const char *path) {
    return refuse_as(error, ERROR_PASSING, "cannot %s %s: %s", action, path, g_strerror(errno));
}

/* False leaves the reason in errno. */
static bool read_blocks(const char *path, block_taker *take, void *data) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char block[65536];
    ssize_t size = 0;
    do
        size = TEMP_FAILURE_RETRY(read(file, block, sizeof block));
    while (size > 0 && take(data, block, (size_t)size));
    int failure = errno;
    close(file);
    errno = failure;
    return size == 0;
}

static bool add_to_checksum(void *checksum, const void *bytes, size_t size) {
    g_checksum_update(checksum, bytes, (gssize)size);
    return true;
}

bool files_hash(const char *path, char hash[HASH_LENGTH + 1], GError **error) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    if (!read_blocks(path, add_to_checksum, checksum))
        return files_fail(error, "read", path);
    g_strlcpy(hash, g_checksum_get_string(checksum), HASH_LENGTH + 1);
    return true;
}

int64_t files_size(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

bool files_write_all(int file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(file, (const char *)bytes + done, size - done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

static bool add_to_file(void *file, const void *bytes, size_t size) {
    return files_write_all(*(int *)file, bytes, size);
}

bool files_copy(const char *from, const char *to, GError **error) {
    int file = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (file < 0)
        return files_fail(error, "write", to);
    bool copied = read_blocks(from, add_to_file, &file) || files_fail(error, "copy", from);
    close(file);
    return copied;
}

bool files_sync(const char *path, GError **error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return files_fail(error, "open", path);
    bool synced = fsync(file) == 0 || files_fail(error, "write", path);
    close(file);
    return synced;
}

bool files_replace(const char *path, const void *bytes, size_t size, GError **error) {
    g_autoptr(GError) failure = NULL;
    if (!g_file_set_contents_full(path, bytes, (gssize)size,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  0644, &failure))
        return refuse_as(error, ERROR_PASSING, "%s", failure->message);
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Not GDir, which cannot tell an error from the end, and so would leave files out. */
GPtrArray *files_list(const char *folder, GError **error) {
    DIR *listing = opendir(folder);
    if (!listing) {
        files_fail(error, "read", folder);
        return NULL;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    errno = 0;
    for (const struct dirent *item; (item = readdir(listing)); errno = 0) {
        if (!g_str_equal(item->d_name, ".") && !g_str_equal(item->d_name, ".."))
            g_ptr_array_add(names, g_strdup(item->d_name));
    }
    bool is_whole = errno == 0 || files_fail(error, "read", folder);
    closedir(listing);
    g_ptr_array_sort(names, compare_names);
    return is_whole ? g_steal_pointer(&names) : NULL;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)remove(path);
    return 0;
}

void files_remove(const char *path) {
    nftw(path, remove_one, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
