#include "media/worker/data.h"

#include "media/worker/module.h"
#include "media/worker/request_files.h"
#include "parse/data.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not mapped, since a spreadsheet may cut the file short at any moment. */
static bool read_whole(int fd, GByteArray *bytes, GError **error) {
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return refuse_as(error, error_kind_of_errno(errno), "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return refuse(error,
                      S_ISDIR(status.st_mode) ? "a folder, not a file" : "not a regular file");
    if (status.st_size > (off_t)DATA_MAX_BYTES)
        return refuse(error, "a source may be at most %d MiB", DATA_MAX_MEGABYTES);
    g_byte_array_set_size(bytes, (guint)status.st_size);
    guint done = 0;
    for (ssize_t size = 1; size > 0 && done < bytes->len; done += (guint)size) {
        size = read(fd, bytes->data + done, bytes->len - done);
        if (size < 0)
            return refuse_as(error, error_kind_of_errno(errno), "%s", g_strerror(errno));
    }
    g_byte_array_set_size(bytes, done);
    return true;
}

bool data_make(struct job *job, GError **error) {
    GByteArray *content = g_byte_array_new();
    int fd = request_files_take(job->request.picture.path);
    bool is_read = read_whole(fd, content, error);
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(content);
    if (fd >= 0)
        close(fd);
    if (!is_read)
        return false;
    g_autoptr(Dataset) dataset = job->request.data.is_parsed ? dataset_from_bytes(bytes) : NULL;
    if (!dataset && job->request.data.is_parsed)
        return refuse(error, "it is damaged, or from another version");
    __typeof__(data_parse) *parse = dataset ? NULL : module_load("data", "data_parse", error);
    if (parse)
        dataset = parse(bytes, &job->request.data, error);
    if (!dataset)
        return false;
    size_t size = 0;
    const void *packed = g_bytes_get_data(dataset_bytes(dataset), &size);
    if (!attachments_add_bytes(&job->sent, packed, size))
        return refuse_as(error, ERROR_PASSING, "cannot hand over the data: %s", g_strerror(errno));
    return true;
}
