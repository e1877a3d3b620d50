#include "disk/helper/mounts.h"

#include "base/process.h"
#include "base/random.h"
#include "disk/wire.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#define MOUNT_TABLE "/proc/self/mountinfo"
#define MAX_LINKS 40
/* Where there is no table to read. */
#define SOME_STORAGE 1

static GHashTable *storage_by_point;
static const uint64_t *hung_storage;
static size_t hung_count;
static uint64_t announced, blocked_by;

/* A later line hides an earlier one at the same point. The device number is the same for every
 * mount of one file system, and new when a share is mounted again. */
static void read_table(void) {
    g_autofree char *text = NULL;
    g_hash_table_remove_all(storage_by_point);
    if (!g_file_get_contents(MOUNT_TABLE, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", 6);
        if (g_strv_length(fields) < 6)
            continue;
        uint64_t storage = random_mix(0, g_str_hash(fields[2]));
        g_hash_table_insert(storage_by_point, g_strcompress(fields[4]),
                            g_memdup2(&storage, sizeof storage));
    }
}

void mounts_begin(const uint64_t *hung, size_t count) {
    static struct pollfd change = {.events = POLLPRI};
    if (!storage_by_point) {
        storage_by_point = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        change.fd = open(MOUNT_TABLE, O_RDONLY | O_CLOEXEC);
        read_table();
    } else if (poll(&change, 1, 0) > 0) {
        read_table();
    }
    hung_storage = hung;
    hung_count = count;
    blocked_by = 0;
}

uint64_t mounts_blocked_by(void) {
    return blocked_by;
}

/* `real` has no symbolic link before its last name. */
static uint64_t storage_of(const char *real) {
    g_autofree char *point = g_strdup(real);
    for (;;) {
        const uint64_t *storage = g_hash_table_lookup(storage_by_point, *point ? point : "/");
        char *slash = strrchr(point, '/');
        if (storage || !slash)
            return storage ? *storage : SOME_STORAGE;
        *slash = '\0';
    }
}

static uint64_t enter(const char *real) {
    uint64_t storage = storage_of(real);
    for (size_t i = 0; i < hung_count; i++) {
        if (hung_storage[i] == storage) {
            blocked_by = storage;
            return 0;
        }
    }
    if (storage != announced) {
        uint8_t packet[1 + sizeof storage] = {DISK_PACKET_STORAGE};
        memcpy(packet + 1, &storage, sizeof storage);
        send(PROCESS_SOCKET, packet, sizeof packet, MSG_NOSIGNAL);
        announced = storage;
    }
    return storage;
}

/* Moves `real` along `path`, as the kernel would. */
static bool follow(GString *real, const char *path, int *links) {
    if (g_path_is_absolute(path))
        g_string_truncate(real, 0);
    g_auto(GStrv) names = g_strsplit(path, "/", 0);
    for (char **name = names; *name; name++) {
        if (g_str_equal(*name, "..") && real->len > 0)
            g_string_truncate(real, (size_t)(strrchr(real->str, '/') - real->str));
        if (!**name || g_str_equal(*name, ".") || g_str_equal(*name, ".."))
            continue;
        size_t folder_length = real->len;
        g_string_append_printf(real, "/%s", *name);
        if (!enter(real->str))
            return false;
        g_autofree char *target = g_file_read_link(real->str, NULL);
        if (target && ++*links <= MAX_LINKS &&
            !follow(g_string_truncate(real, folder_length), target, links))
            return false;
    }
    return true;
}

uint64_t mounts_enter(const char *path) {
    g_autoptr(GString) real = g_string_new(NULL);
    int links = 0;
    return follow(real, path, &links) ? enter(real->str) : 0;
}
