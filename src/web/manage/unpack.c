#include "web/manage/unpack.h"

#include "web/content/folder.h"
#include "web/content/upkeep.h"
#include "web/manage/error.h"
#include "web/manage/manifest.h"
#include "web/manage/trial.h"
#include "web/manage/zip_names.h"

#include <string.h>
#include <sys/stat.h>

#define PIECE 65536
#define MAX_ENTRIES 200000
#define MAX_MANIFEST ((int64_t)16 << 20)
/* Ours are not compressed, and pictures hardly shrink when someone zips them again. */
#define MAX_RATIO 20
#define ANY_RATIO_BELOW ((int64_t)64 << 20)

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

static bool refuse_damaged(GError **error) {
    return manage_refuse(error, MANAGE_BAD_BACKUP,
                         "This is not a zip file, or it is damaged or cut short. Download the "
                         "backup again.");
}

/* By its table of contents, which is at the end and so proves that it is whole. */
static struct archive *open_zip(int fd, GError **error) {
    g_autoptr(Archive) zip = archive_read_new();
    archive_read_support_format_zip_seekable(zip);
    archive_read_set_format_option(zip, "zip", "mac-ext", NULL);
    if (lseek(fd, 0, SEEK_SET) == 0 && archive_read_open_fd(zip, fd, PIECE) == ARCHIVE_OK)
        return g_steal_pointer(&zip);
    refuse_damaged(error);
    return NULL;
}

/* What a desktop adds when it zips a folder. */
static bool is_litter(struct archive_entry *entry, const char *name) {
    const char *last = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    return archive_entry_filetype(entry) == AE_IFDIR || g_str_has_prefix(name, "__MACOSX/") ||
           g_str_equal(last, ".DS_Store");
}

static bool read_manifest(struct unpack *unpack, struct archive *zip, int64_t size,
                          GError **error) {
    if (size > MAX_MANIFEST)
        return refuse_damaged(error);
    /* The checksum is only looked at on the way to the end. */
    char *text = g_malloc((size_t)size + 1);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, (size_t)size);
    if (archive_read_data(zip, text, (size_t)size + 1) != size)
        return refuse_damaged(error);
    unpack->manifest = manifest_parse(bytes, error);
    return unpack->manifest != NULL;
}

/* At the top, or one folder down. */
static bool is_manifest(const char *name) {
    return g_str_equal(strchr(name, '/') ? strchr(name, '/') + 1 : name, MANIFEST_NAME);
}

bool unpack_open(struct unpack *unpack, const struct web_site *site, int fd, GError **error) {
    *unpack = (struct unpack){.site = site, .fd = fd};
    int64_t allowed = MAX(ANY_RATIO_BELOW, MAX_RATIO * lseek(fd, 0, SEEK_END));
    g_autoptr(Archive) zip = open_zip(fd, error);
    if (!zip)
        return false;
    for (int count = 0;; count++) {
        struct archive_entry *entry = NULL;
        g_autofree char *name = NULL;
        if (zip_read_header(zip, &entry, &name) == ARCHIVE_EOF)
            break;
        if (!name)
            return refuse_damaged(error);
        int64_t size = archive_entry_size(entry);
        if (count == MAX_ENTRIES || size < 0 || size > allowed)
            return manage_refuse(error, MANAGE_BAD_BACKUP,
                                 "This zip unpacks to far more than a backup of its size would.");
        allowed -= size;
        if (is_litter(entry, name))
            continue;
        if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_is_encrypted(entry))
            return manage_refuse(error, MANAGE_BAD_BACKUP,
                                 "%s in the zip is a link, or has a password.", name);
        if (!unpack->manifest && is_manifest(name)) {
            unpack->prefix = g_strndup(name, strlen(name) - strlen(MANIFEST_NAME));
            if (!read_manifest(unpack, zip, size, error))
                return false;
        }
    }
    if (!unpack->manifest)
        return manage_refuse(error, MANAGE_BAD_BACKUP,
                             "This is not a backup of Swelter's: it has no " MANIFEST_NAME ".");
    return true;
}

void unpack_finish(struct unpack *unpack) {
    json_decref(unpack->manifest);
    g_free(unpack->prefix);
}

static int add_to_swap(const struct unpack *unpack, const struct holdings *holdings,
                       const GPtrArray *map, const char *name, struct swap *swap, GError **error) {
    const json_t *items = json_object_get(unpack->manifest, "holdings");
    for (guint i = 0; i < map->len; i++) {
        const struct holding *holding = map->pdata[i];
        const json_t *entry = json_object_get(json_array_get(items, i), "entry");
        g_autofree char *start = g_strconcat(unpack->prefix, json_string_value(entry), NULL);
        const char *rest = g_str_has_prefix(name, start) ? name + strlen(start) : NULL;
        if (rest && holding->menu && !*rest) {
            g_autofree char *folder = g_path_get_dirname(holding->path);
            return swap_add(swap, folder, strrchr(holding->path, '/') + 1, error);
        }
        if (rest && !holding->menu && *rest == '/' && holdings_allow(holdings, holding, rest + 1))
            return swap_add(swap, holding->path, rest + 1, error);
    }
    (void)manage_refuse(error, MANAGE_BAD_BACKUP,
                        "The zip holds %s, which belongs in none of the screen's folders.", name);
    return -1;
}

static bool copy_entry(const struct web_site *site, struct archive *zip,
                       struct archive_entry *entry, int fd, GError **error) {
    int64_t left = archive_entry_size(entry);
    if (!upkeep_make_room(site, fd, (uint64_t)left))
        return content_refuse(error, CONTENT_NO_SPACE, "There is no room to unpack this backup.");
    char piece[PIECE];
    for (la_ssize_t size = 0; (size = archive_read_data(zip, piece, sizeof piece)) != 0;) {
        if (size < 0 || size > left)
            return refuse_damaged(error);
        left -= size;
        if (!draft_append(&(struct draft){.fd = fd}, piece, (size_t)size, error))
            return false;
    }
    /* A folder may play in the order of these. */
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = archive_entry_mtime(entry)}};
    futimens(fd, times);
    if (left != 0)
        return refuse_damaged(error);
    return true;
}

int unpack_files(const struct unpack *unpack, const struct holdings *holdings, const GPtrArray *map,
                 struct swap *swap, GError **error) {
    g_autoptr(Archive) zip = open_zip(unpack->fd, error);
    g_autofree char *manifest = g_strconcat(unpack->prefix, MANIFEST_NAME, NULL);
    /* It is there for a person. Its paths are another box's, and could name any folder. */
    g_autofree char *settings = g_strconcat(unpack->prefix, SETTINGS_NAME, NULL);
    for (int count = 0; zip;) {
        struct archive_entry *entry = NULL;
        g_autofree char *name = NULL;
        if (zip_read_header(zip, &entry, &name) == ARCHIVE_EOF)
            return count;
        if (!name) {
            refuse_damaged(error);
            break;
        }
        if (is_litter(entry, name) || g_str_equal(name, manifest) || g_str_equal(name, settings))
            continue;
        g_auto(Descriptor) fd = add_to_swap(unpack, holdings, map, name, swap, error);
        if (fd < 0 || !copy_entry(unpack->site, zip, entry, fd, error))
            break;
        count++;
    }
    return -1;
}
