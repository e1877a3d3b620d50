#include "media/worker/landlock.h"

#include "media/confinement.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* LANDLOCK_ACCESS_FS_IOCTL_DEV, which older headers lack. */
#define DEVICE_IOCTLS (UINT64_C(1) << 15)

/* The kernel's struct as of ABI 6, which older headers lack. An older kernel takes it too, as long
 * as the fields that it does not know are zero. */
struct ruleset_attributes {
    uint64_t files, network, scopes;
};

/* Each version adds its rights at the next free bit, and all that it has are taken away. */
static struct ruleset_attributes rights_of(int abi) {
    /* ABI 2 adds moving between folders, 3 truncating, and 5 a device's ioctls. */
    int file_rights = 13 + (abi >= 2) + (abi >= 3) + (abi >= 5);
    return (struct ruleset_attributes){
        .files = (UINT64_C(1) << file_rights) - 1,
        .network = abi >= 4 ? 3 : 0, /* binding and connecting TCP */
        .scopes = abi >= 6 ? 3 : 0,  /* abstract sockets and signals */
    };
}

/* Any other failure is that one file's, which is then refused like the rest. */
static int shortage(int number) {
    return number == ENOMEM || number == EMFILE || number == ENFILE ? number : 0;
}

static int add_rule(int ruleset, int fd, uint64_t rights) {
    struct landlock_path_beneath_attr rule = {.allowed_access = rights, .parent_fd = fd};
    return syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0
               ? shortage(errno)
               : 0;
}

static int allow_file(int ruleset, int fd) {
    struct stat status;
    if (fstat(fd, &status) < 0)
        return errno;
    return add_rule(ruleset, fd,
                    LANDLOCK_ACCESS_FS_READ_FILE |
                        (S_ISDIR(status.st_mode) ? LANDLOCK_ACCESS_FS_READ_DIR : 0));
}

/* With no `rights`, to read it and all that is below it. */
static int allow_path(int ruleset, const char *path, uint64_t rights) {
    int fd = open(path, O_PATH | O_CLOEXEC);
    if (fd < 0)
        return shortage(errno);
    int failure = rights ? add_rule(ruleset, fd, rights) : shortage(allow_file(ruleset, fd));
    close(fd);
    return failure;
}

static int allow_devices(int ruleset, const GPtrArray *devices, uint64_t handled) {
    uint64_t rights =
        LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | (handled & DEVICE_IOCTLS);
    /* FFmpeg finds V4L2's nodes by listing their folder. */
    int failure = allow_path(ruleset, "/dev", LANDLOCK_ACCESS_FS_READ_DIR);
    for (guint i = 0; !failure && i < devices->len; i++)
        failure = allow_path(ruleset, devices->pdata[i], rights);
    return failure;
}

int landlock_restrict(const GPtrArray *paths, const GArray *files, const GPtrArray *devices,
                      bool *applied) {
    int abi = landlock_abi();
    if (abi == 0)
        return 0;
    struct ruleset_attributes attributes = rights_of(abi);
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    if (ruleset < 0)
        return shortage(errno);
    int failure = 0;
    for (guint i = 0; !failure && i < paths->len; i++)
        failure = allow_path(ruleset, paths->pdata[i], 0);
    for (guint i = 0; !failure && i < files->len; i++)
        failure = allow_file(ruleset, g_array_index(files, int, i));
    if (!failure && devices && devices->len > 0)
        failure = allow_devices(ruleset, devices, attributes.files);
    if (!failure) {
        *applied = syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
        failure = *applied ? 0 : shortage(errno);
    }
    close(ruleset);
    return failure;
}
