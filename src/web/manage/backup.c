#include "web/manage/backup.h"

#include "base/log.h"
#include "web/content/folder.h"
#include "web/manage/error.h"
#include "web/manage/manifest.h"
#include "web/manage/trial.h"
#include "web/manage/zip_names.h"

#include <string.h>
#include <sys/stat.h>

#define PIECE 65536

struct member {
    char *folder, *relative, *entry;
};

/* The zip is made a piece at a time, as the client takes it. */
struct backup {
    struct archive *zip;
    GByteArray *unsent;
    GArray *members;
    guint next;
    int fd;        /* of the member that is being written, or -1 */
    uint64_t left; /* of that one */
    bool is_closed, is_dropped;
};

static void clear_member(void *data) {
    struct member *member = data;
    g_free(member->folder);
    g_free(member->relative);
    g_free(member->entry);
}

static void backup_destroy(void *data) {
    struct backup *backup = data;
    backup->is_dropped = true;
    archive_write_free(backup->zip);
    if (backup->fd >= 0)
        close(backup->fd);
    g_byte_array_unref(backup->unsent);
    g_array_unref(backup->members);
    g_free(backup);
}

static la_ssize_t take_output(struct archive *zip, void *data, const void *bytes, size_t size) {
    const struct backup *backup = data;
    if (!backup->is_dropped)
        g_byte_array_append(backup->unsent, bytes, (guint)size);
    return (la_ssize_t)size;
}

static bool begin_entry(struct backup *backup, const char *name, int64_t size, time_t changed) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, size);
    archive_entry_set_mtime(entry, changed, 0);
    int result = zip_write_header(backup->zip, entry, name);
    archive_entry_free(entry);
    return result == ARCHIVE_OK;
}

static void add_text(struct backup *backup, const char *name, const char *text) {
    begin_entry(backup, name, (int64_t)strlen(text), time(NULL));
    archive_write_data(backup->zip, text, strlen(text));
}

static int open_member(const struct member *member, GError **error) {
    const char *name = NULL;
    g_auto(Descriptor) folder = folder_open(member->folder, false, error);
    g_auto(Descriptor) parent =
        folder >= 0 ? holdings_open_parent(folder, member->relative, false, &name, error) : -1;
    return parent >= 0 ? folder_open_file(parent, name, error) : -1;
}

static bool is_gone(const GError *error) {
    return g_error_matches(error, CONTENT_ERROR, CONTENT_NOT_FOUND);
}

static bool begin_member(struct backup *backup, const struct member *member) {
    g_autoptr(GError) error = NULL;
    struct stat status;
    backup->fd = open_member(member, &error);
    if (backup->fd < 0 || fstat(backup->fd, &status) < 0)
        return is_gone(error);
    backup->left = (uint64_t)status.st_size;
    return begin_entry(backup, member->entry, status.st_size, status.st_mtime);
}

static bool write_more(struct backup *backup) {
    if (backup->left > 0) {
        char piece[PIECE];
        ssize_t size =
            TEMP_FAILURE_RETRY(read(backup->fd, piece, (size_t)MIN(PIECE, backup->left)));
        backup->left -= (uint64_t)MAX(0, size);
        return size > 0 && archive_write_data(backup->zip, piece, (size_t)size) == size;
    }
    if (backup->fd >= 0)
        close(backup->fd);
    backup->fd = -1;
    if (backup->next < backup->members->len)
        return begin_member(backup, &g_array_index(backup->members, struct member, backup->next++));
    backup->is_closed = true;
    return archive_write_close(backup->zip) == ARCHIVE_OK;
}

static ssize_t read_zip(void *data, char *buffer, size_t size) {
    struct backup *backup = data;
    while (backup->unsent->len == 0 && !backup->is_closed) {
        if (!write_more(backup)) {
            log_warning("a backup was broken off, since a file shrank or could not be read");
            return -1;
        }
    }
    guint count = (guint)MIN(size, backup->unsent->len);
    memcpy(buffer, backup->unsent->data, count);
    g_byte_array_remove_range(backup->unsent, 0, count);
    return (ssize_t)count;
}

static void add_members(GArray *members, const struct holdings *holdings,
                        const struct holding *holding, const char *entry) {
    if (holding->menu) {
        g_array_append_val(members,
                           ((struct member){g_path_get_dirname(holding->path),
                                            g_path_get_basename(holding->path), g_strdup(entry)}));
        return;
    }
    g_autoptr(GPtrArray) files = holdings_list(holdings, holding, NULL);
    for (guint i = 0; i < files->len; i++)
        g_array_append_val(members,
                           ((struct member){g_strdup(holding->path), g_strdup(files->pdata[i]),
                                            g_strconcat(entry, "/", files->pdata[i], NULL)}));
}

/* A file that cannot be read is named now, since a reply that is under way can only break off. */
static GArray *list_members(const struct holdings *holdings, const json_t *manifest,
                            GError **error) {
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct member));
    g_array_set_clear_func(members, clear_member);
    for (guint i = 0; i < holdings->items->len; i++) {
        const json_t *item = json_array_get(json_object_get(manifest, "holdings"), i);
        add_members(members, holdings, holdings_at(holdings, i),
                    json_string_value(json_object_get(item, "entry")));
    }
    for (guint i = 0; i < members->len; i++) {
        g_autoptr(GError) unopened = NULL;
        g_auto(Descriptor) fd = open_member(&g_array_index(members, struct member, i), &unopened);
        if (fd < 0 && !is_gone(unopened)) {
            g_propagate_error(error, g_steal_pointer(&unopened));
            return NULL;
        }
    }
    return g_steal_pointer(&members);
}

static struct backup *backup_create(const struct settings *settings, const json_t *manifest,
                                    GArray *members) {
    struct backup *backup = g_new(struct backup, 1);
    *backup = (struct backup){
        .zip = archive_write_new(), .unsent = g_byte_array_new(), .members = members, .fd = -1};
    archive_write_set_format_zip(backup->zip);
    /* Pictures and clips do not shrink, and the screen needs the processor. */
    archive_write_zip_set_compression_store(backup->zip);
    archive_write_set_bytes_per_block(backup->zip, 0);
    archive_write_open2(backup->zip, backup, NULL, take_output, NULL, NULL);
    char *text = json_dumps(manifest, JSON_INDENT(2));
    add_text(backup, MANIFEST_NAME, text);
    free(text);
    const char *written =
        settings->path ? g_hash_table_lookup(settings->live->show->parts, settings->path) : NULL;
    if (written)
        add_text(backup, SETTINGS_NAME, written);
    return backup;
}

void backup_get(struct web_exchange *exchange) {
    const struct web_site *site = exchange_site(exchange);
    g_autoptr(GError) error = NULL;
    g_autoptr(LiveShow) live = live_show_load(site, &error);
    g_autoptr(Settings) settings = live ? settings_read(live) : NULL;
    g_autoptr(Holdings) holdings = live ? holdings_find(settings, site->state) : NULL;
    json_auto_t *manifest = live ? manifest_make(settings, holdings, &error) : NULL;
    GArray *members = manifest ? list_members(holdings, manifest, &error) : NULL;
    if (!members) {
        manage_reply(exchange, NULL, error);
        return;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *header = g_date_time_format(now, "attachment; filename=\"swelter-%F.zip\"");
    exchange_add_header(exchange, "Content-Disposition", header);
    exchange_reply_stream(exchange, "application/zip", read_zip,
                          backup_create(settings, manifest, members), backup_destroy);
}
