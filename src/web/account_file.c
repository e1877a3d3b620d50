#include "web/account_file.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/problem.h"
#include "web/role.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT 1
#define NAME "accounts.json"
#define PARTIAL_NAME "accounts.json.new"
#define RETRY_INTERVAL (10 * USEC_PER_SEC)

struct account_file {
    char *path;
    int folder;
    pthread_mutex_t lock;
    json_t *document;
    struct stat seen; /* all zero if there was no file */
    unsigned generation;
    usec save_at;
};

json_t *account_file_new_document(void) {
    return json_pack("{s:i, s:[], s:[], s:[]}", "format", FORMAT, "people", "sessions", "tokens");
}

static bool people_are_valid(json_t *people) {
    bool has_owner = false;
    for (size_t i = 0; i < json_array_size(people); i++) {
        const char *name = NULL, *role = NULL, *password = NULL;
        json_t *addresses = NULL;
        if (json_unpack(json_array_get(people, i), "{s:s, s:s, s:s, s:o}", "name", &name, "role",
                        &role, "password", &password, "addresses", &addresses) != 0 ||
            role_named(role) == ROLE_ANYONE || !json_is_array(addresses))
            return false;
        has_owner = has_owner || role_named(role) == ROLE_OWNER;
    }
    return json_is_array(people) && (has_owner || json_array_size(people) == 0);
}

static bool keys_are_valid(json_t *keys, const char *label) {
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const char *text = NULL;
        json_int_t time = 0;
        if (json_unpack(json_array_get(keys, i), "{s:s, s:s, s:s, s:s, s:I, s:I}", "id", &text,
                        "hash", &text, "person", &text, label, &text, "created", &time, "used",
                        &time) != 0)
            return false;
    }
    return json_is_array(keys);
}

bool account_file_is_valid(json_t *document) {
    return json_integer_value(json_object_get(document, "format")) == FORMAT &&
           people_are_valid(json_object_get(document, "people")) &&
           keys_are_valid(json_object_get(document, "sessions"), "agent") &&
           keys_are_valid(json_object_get(document, "tokens"), "name");
}

/* Only a file that is certainly absent means that there is no owner. */
static bool is_absent(const struct account_file *file, struct stat *status) {
    *status = (struct stat){0};
    return fstatat(file->folder, NAME, status, AT_SYMLINK_NOFOLLOW) < 0 && errno == ENOENT;
}

static void load(struct account_file *file) {
    json_decref(file->document);
    file->generation++;
    file->save_at = USEC_NEVER;
    if (is_absent(file, &file->seen)) {
        file->document = account_file_new_document();
        return;
    }
    json_error_t error = {0};
    file->document = json_load_file(file->path, JSON_REJECT_DUPLICATES, &error);
    if (account_file_is_valid(file->document))
        return;
    bool is_newer = json_integer_value(json_object_get(file->document, "format")) > FORMAT;
    log_error("%s %s, so nobody can log in; `sudo swelter-web reset` starts afresh", file->path,
              is_newer                                                 ? "is of a newer version"
              : json_error_code(&error) == json_error_cannot_open_file ? "cannot be read"
                                                                       : "is damaged");
    json_decref(file->document);
    file->document = NULL;
}

static bool has_changed(const struct account_file *file) {
    struct stat now;
    (void)is_absent(file, &now);
    return now.st_ino != file->seen.st_ino || now.st_size != file->seen.st_size ||
           now.st_ctim.tv_sec != file->seen.st_ctim.tv_sec ||
           now.st_ctim.tv_nsec != file->seen.st_ctim.tv_nsec;
}

struct account_file *account_file_open(const char *folder, GError **error) {
    int fd = g_mkdir_with_parents(folder, 0700) == 0
                 ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                 : -1;
    if (fd < 0) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "cannot use the folder %s: %s%s", folder,
                    g_strerror(errno), errno == EACCES ? "; use sudo, or --state" : "");
        return NULL;
    }
    struct account_file *file = g_new0(struct account_file, 1);
    file->path = g_build_filename(folder, NAME, NULL);
    file->folder = fd;
    pthread_mutex_init(&file->lock, NULL);
    return file;
}

void account_file_close(struct account_file *file) {
    pthread_mutex_destroy(&file->lock);
    close(file->folder);
    json_decref(file->document);
    g_free(file->path);
    g_free(file);
}

json_t *account_file_lock(struct account_file *file) {
    pthread_mutex_lock(&file->lock);
    flock(file->folder, LOCK_EX);
    if (file->generation == 0 || has_changed(file))
        load(file);
    if (clock_monotonic() >= file->save_at)
        account_file_save(file);
    return file->document;
}

void account_file_unlock(struct account_file *file) {
    flock(file->folder, LOCK_UN);
    pthread_mutex_unlock(&file->lock);
}

unsigned account_file_generation(const struct account_file *file) {
    return file->generation;
}

/* Returns 0, or the number of the error. */
static int write_durably(int folder, json_t *document) {
    unlinkat(folder, PARTIAL_NAME, 0);
    int fd = openat(folder, PARTIAL_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno;
    g_autofree char *text = json_dumps(document, JSON_INDENT(1));
    bool is_done = dprintf(fd, "%s\n", text) > 0 && fsync(fd) == 0 &&
                   renameat(folder, PARTIAL_NAME, folder, NAME) == 0;
    int failure = is_done ? 0 : errno;
    close(fd);
    if (is_done)
        fsync(folder);
    else
        unlinkat(folder, PARTIAL_NAME, 0);
    return failure;
}

bool account_file_replace(struct account_file *file, json_t *document, GError **error) {
    int failure = write_durably(file->folder, document);
    if (failure) {
        json_decref(document);
        return refuse(error, "cannot write %s: %s", file->path, g_strerror(failure));
    }
    json_decref(file->document);
    file->document = document;
    file->save_at = USEC_NEVER;
    (void)is_absent(file, &file->seen);
    return true;
}

void account_file_save(struct account_file *file) {
    g_autoptr(GError) error = NULL;
    if (account_file_replace(file, json_incref(file->document), &error))
        return;
    log_warning("%s", error->message);
    file->save_at = clock_monotonic() + RETRY_INTERVAL;
}
