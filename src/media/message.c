#include "media/message.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEALS (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE)
#define TEXTS_TYPE G_VARIANT_TYPE("amay")
#define MAX_SIDE (1 << 20)

/* The texts travel as one more file. */
union control {
    struct cmsghdr header;
    char space[CMSG_SPACE((MESSAGE_MAX_FILES + 1) * sizeof(int))];
};

void attachments_init(struct attachments *attachments) {
    *attachments = (struct attachments){.texts = g_ptr_array_new_with_free_func(g_free)};
}

void attachments_finish(struct attachments *attachments) {
    g_clear_pointer(&attachments->texts, g_ptr_array_unref);
    while (attachments->file_count > 0)
        close(attachments->files[--attachments->file_count]);
}

void attachments_set_text(struct attachments *attachments, size_t index, const char *text) {
    if (index >= attachments->texts->len)
        g_ptr_array_set_size(attachments->texts, (int)index + 1);
    g_free(attachments->texts->pdata[index]);
    attachments->texts->pdata[index] = g_strdup(text);
}

char *attachments_text(const struct attachments *attachments, size_t index) {
    return index < attachments->texts->len ? attachments->texts->pdata[index] : NULL;
}

static int sealed_file(const uint8_t *bytes, size_t size) {
    int fd = memfd_create("swelter", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return -1;
    ssize_t written = 0;
    for (; size > 0 && (written = write(fd, bytes, size)) > 0; size -= (size_t)written)
        bytes += written;
    if (size == 0 && fcntl(fd, F_ADD_SEALS, SEALS) == 0)
        return fd;
    close(fd);
    return -1;
}

bool attachments_add_file(struct attachments *attachments, int fd) {
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (copy >= 0)
        attachments->files[attachments->file_count++] = copy;
    return copy >= 0;
}

bool attachments_add_bytes(struct attachments *attachments, const void *bytes, size_t size) {
    int fd = sealed_file(bytes, size);
    if (fd >= 0)
        attachments->files[attachments->file_count++] = fd;
    return fd >= 0;
}

bool attachments_add_image(struct attachments *attachments, const struct image *image) {
    return attachments_add_bytes(attachments, image->mapping, image->size);
}

/* A file that could still shrink would turn a read of its mapping into a crash. */
static bool is_sealed(int fd) {
    int seals = fcntl(fd, F_GET_SEALS);
    return seals >= 0 && seals & F_SEAL_SHRINK;
}

static bool is_between(int value, int least, int most) {
    return value >= least && value <= most;
}

bool attachments_map_image(const struct attachments *attachments, int index, struct image *image) {
    struct image claimed = *image;
    struct stat status;
    *image = (struct image){0};
    errno = EBADMSG;
    if (index >= attachments->file_count || !is_between(claimed.width, 1, MAX_SIDE) ||
        !is_between(claimed.height, 1, MAX_SIDE) || !is_between(claimed.pad, 0, MAX_SIDE) ||
        !is_between(claimed.pixel_size, 1, 4))
        return false;
    int fd = attachments->files[index];
    claimed = image_layout(claimed.width, claimed.height, claimed.pixel_size, claimed.pad);
    if (!is_sealed(fd) || fstat(fd, &status) < 0 || (size_t)status.st_size != claimed.size ||
        !image_map(&claimed, fd, false))
        return false;
    *image = claimed;
    return true;
}

static GBytes *map_bytes(int fd) {
    g_autoptr(GMappedFile) file = is_sealed(fd) ? g_mapped_file_new_from_fd(fd, FALSE, NULL) : NULL;
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

GBytes *attachments_map_bytes(const struct attachments *attachments, int index) {
    return index < attachments->file_count ? map_bytes(attachments->files[index]) : NULL;
}

/* As byte strings, since a path need not be UTF-8. */
static int pack_texts(const GPtrArray *texts) {
    GVariantBuilder builder;
    g_variant_builder_init(&builder, TEXTS_TYPE);
    for (guint i = 0; i < texts->len; i++)
        g_variant_builder_add(&builder, "m@ay",
                              texts->pdata[i] ? g_variant_new_bytestring(texts->pdata[i]) : NULL);
    g_autoptr(GVariant) packed = g_variant_ref_sink(g_variant_builder_end(&builder));
    return sealed_file(g_variant_get_data(packed), g_variant_get_size(packed));
}

static bool unpack_texts(int fd, GPtrArray *texts) {
    g_autoptr(GBytes) bytes = map_bytes(fd);
    if (!bytes)
        return false;
    g_autoptr(GVariant) packed =
        g_variant_ref_sink(g_variant_new_from_bytes(TEXTS_TYPE, bytes, FALSE));
    for (size_t i = 0; i < g_variant_n_children(packed); i++) {
        g_autoptr(GVariant) text = NULL;
        g_variant_get_child(packed, i, "m@ay", &text);
        g_ptr_array_add(texts, text ? g_variant_dup_bytestring(text, NULL) : NULL);
    }
    return true;
}

enum error_kind message_error_kind(int claimed) {
    return claimed == ERROR_PASSING || claimed == ERROR_UPGRADED ? claimed : ERROR_LASTING;
}

bool message_send(int socket, const void *body, size_t size,
                  const struct attachments *attachments) {
    int files[MESSAGE_MAX_FILES + 1] = {pack_texts(attachments->texts)};
    if (files[0] < 0)
        return false;
    memcpy(files + 1, attachments->files, sizeof attachments->files);
    size_t length = ((size_t)attachments->file_count + 1) * sizeof(int);
    union control control = {0};
    control.header.cmsg_len = CMSG_LEN(length);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), files, length);
    struct iovec part = {(void *)body, size};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_SPACE(length)};
    bool sent = TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == (ssize_t)size;
    close(files[0]);
    return sent;
}

bool message_receive(int socket, void *body, size_t *size, struct attachments *attachments) {
    union control control = {0};
    struct iovec part = {body, *size};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_LEN((MESSAGE_MAX_FILES + 1) * sizeof(int))};
    ssize_t received = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    *size = (size_t)MAX(received, 0);
    if (received <= 0) {
        errno = received == 0 ? ECONNRESET : errno;
        return false;
    }
    /* The kernel drops the files for which there is no free descriptor. */
    int failure = message.msg_flags & MSG_CTRUNC ? EMFILE : EBADMSG;
    if (!CMSG_FIRSTHDR(&message) || control.header.cmsg_type != SCM_RIGHTS) {
        errno = failure;
        return false;
    }
    int files[MESSAGE_MAX_FILES + 1] = {0};
    size_t length = MIN(control.header.cmsg_len - CMSG_LEN(0), sizeof files);
    memcpy(files, CMSG_DATA(&control.header), length);
    memcpy(attachments->files, files + 1, sizeof attachments->files);
    attachments->file_count = (int)(length / sizeof(int)) - 1;
    bool whole = failure != EMFILE && unpack_texts(files[0], attachments->texts);
    close(files[0]);
    errno = failure;
    return whole;
}
