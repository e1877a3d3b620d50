#include "web/content/upload.h"

#include "media/load.h"
#include "web/content/background.h"
#include "web/content/edit.h"
#include "web/content/file_name.h"
#include "web/content/office.h"
#include "web/content/upkeep.h"

#include <fcntl.h>
#include <string.h>

#define TABLE_MAX_BYTES (INT64_C(8) << 20)
#define TRIAL_SIDE 64
/* Between two looks at the free space. */
#define STEP_BYTES (INT64_C(1) << 20)
/* A large file must not push the show's own out of memory, nor be written out all at once. */
#define FLUSH_BYTES (INT64_C(32) << 20)

struct upload {
    const struct web_site *site;
    struct live_show *live;
    const struct show_folder *folder;
    int fd;
    struct draft *draft;
    char *name;
    int64_t size, limit;
};

static bool check_size(const struct upload *upload, int64_t size, GError **error) {
    if (size > upload->limit)
        return content_refuse(error, CONTENT_TOO_LARGE, "Such a file may be at most %d MiB.",
                              (int)(upload->limit >> 20));
    return true;
}

static bool check_room(const struct upload *upload, int64_t more, GError **error) {
    if (!upkeep_make_room(upload->site, upload->fd, (uint64_t)more))
        return content_refuse(error, CONTENT_NO_SPACE,
                              "There is no room for this file. Delete some slides first.");
    return true;
}

static bool check_kind(struct upload *upload, GError **error) {
    bool is_office = file_is_named(upload->name, OFFICE_EXTENSIONS);
    upload->limit = is_office                                       ? OFFICE_MAX_BYTES
                    : file_is_named(upload->name, TABLE_EXTENSIONS) ? TABLE_MAX_BYTES
                                                                    : UPLOAD_MAX_BYTES;
    if (file_is_named(upload->name, SPREADSHEET_EXTENSIONS))
        return content_refuse(error, CONTENT_CANNOT_PLAY,
                              "Save the spreadsheet as CSV, and upload that.");
    return !is_office || office_check(error);
}

struct upload *upload_begin(const struct web_site *site, const char *playlist, const char *name,
                            int64_t length, GError **error) {
    struct upload *upload = g_new(struct upload, 1);
    *upload = (struct upload){.site = site, .fd = -1, .name = g_strchomp(g_strdup(name))};
    upload->live = live_show_load(site, error);
    upload->folder = upload->live ? live_show_find(upload->live, playlist, error) : NULL;
    if (upload->folder && check_kind(upload, error) && check_size(upload, length, error))
        upload->fd = show_folder_open_to_write(upload->folder, error);
    if (upload->fd >= 0 && check_room(upload, MAX(length, 0), error))
        upload->draft = draft_create(upload->fd, error);
    if (!upload->draft)
        g_clear_pointer(&upload, upload_destroy);
    return upload;
}

bool upload_add(struct upload *upload, const void *bytes, size_t size, GError **error) {
    int64_t before = upload->size;
    upload->size += (int64_t)size;
    if (!check_size(upload, upload->size, error) ||
        (before / STEP_BYTES != upload->size / STEP_BYTES &&
         !check_room(upload, (int64_t)size, error)) ||
        !draft_append(upload->draft, bytes, size, error))
        return false;
    if (before / FLUSH_BYTES == upload->size / FLUSH_BYTES)
        return true;
    if (fdatasync(upload->draft->fd) < 0)
        return content_refuse_errno(error, "the file");
    posix_fadvise(upload->draft->fd, 0, 0, POSIX_FADV_DONTNEED);
    return true;
}

static bool try_picture(struct worker *worker, const char *path, GError **error) {
    static const struct map_spec no_maps[MAP_KIND_COUNT];
    struct view view = view_for_panel(TRIAL_SIDE, TRIAL_SIDE, 0, NULL);
    struct picture_request request = {.context = {.view = view, .region = view_canvas(&view)},
                                      .path = path,
                                      .oversample = 1,
                                      .maps = no_maps};
    struct picture picture = {0};
    struct picture_info info = {0};
    bool plays = load_picture(worker, &request, &picture, &info, error);
    picture_finish(&picture);
    picture_info_finish(&info);
    return plays;
}

static bool try_table(struct worker *worker, const char *path, const char *name, GError **error) {
    struct data_options options = {.name = name, .now = clock_wall(), .days = 1};
    struct dataset *dataset = load_dataset(worker, path, &options, error);
    if (dataset)
        dataset_unref(dataset);
    return dataset != NULL;
}

static bool try_file(void *data, const struct work_folder *work_folder, GError **error) {
    const struct upload *upload = data;
    g_autofree char *path = g_build_filename(upload->folder->path, upload->draft->name, NULL);
    g_autoptr(GError) why = NULL;
    struct worker *worker = worker_create();
    bool plays = file_is_named(upload->name, TABLE_EXTENSIONS)
                     ? try_table(worker, path, upload->name, &why)
                     : try_picture(worker, path, &why);
    worker_destroy(worker);
    /* The reader's advice is about a key of the config, which the page cannot set. */
    if (!plays && strstr(why->message, "`encoding:"))
        return content_refuse(error, CONTENT_CANNOT_PLAY,
                              "This file is not UTF-8 text. Save it as \"CSV UTF-8\", and upload "
                              "that.");
    if (!plays)
        return content_refuse(
            error, error_kind_of(why) == ERROR_LASTING ? CONTENT_CANNOT_PLAY : CONTENT_BUSY,
            "This file cannot play: %s.", why->message);
    return true;
}

static void rename_upload(struct upload *upload, char *name) {
    g_free(upload->name);
    upload->name = name;
}

static bool convert(struct upload *upload, GError **error) {
    g_autoptr(Draft) original = g_steal_pointer(&upload->draft);
    upload->draft = draft_create(upload->fd, error);
    if (!upload->draft ||
        !office_convert(upload->site, original->fd, upload->name, upload->draft, error))
        return false;
    g_autofree char *stem = file_stem(upload->name);
    rename_upload(upload, g_strconcat(stem, ".pdf", NULL));
    return true;
}

/* Without its entry, the daemon would take the file for a broken picture. */
static bool publish_table(struct upload *upload, GError **error) {
    g_autoptr(Slides) slides =
        slides_read(upload->live, upload->folder, fcntl(upload->fd, F_DUPFD_CLOEXEC, 0), error);
    if (!slides || !slides_check_unbroken(slides, error))
        return false;
    edit_add_table(slides, upload->name);
    g_autoptr(Slides) changed = slides_try(slides, error);
    if (!changed || !draft_publish(upload->draft, upload->name, false, error))
        return false;
    if (slides_save(slides, changed, error))
        return true;
    folder_remove(upload->fd, upload->name);
    return false;
}

static bool is_named_like_source(const struct show *show, const char *name) {
    g_autofree char *stem = file_stem(name), *wanted = name_fold(stem);
    for (size_t i = 0; i < show->sources.count; i++) {
        g_autofree char *key = name_fold(show->sources.items[i].name);
        if (g_str_equal(key, wanted))
            return true;
    }
    return false;
}

/* A source is named after its file. Of two alike, the later in the show gets a number, which would
 * move its id and its sold-out marks to the other. */
static char *find_free_name(const struct upload *upload) {
    g_autoptr(GPtrArray) taken = folder_list(upload->fd);
    char *name = file_name_unique(upload->name, taken);
    if (!file_is_named(name, TABLE_EXTENSIONS))
        return name;
    g_autoptr(LiveShow) latest = live_show_load(upload->site, NULL);
    while (is_named_like_source((latest ? latest : upload->live)->show, name)) {
        g_ptr_array_add(taken, name);
        name = file_name_unique(upload->name, taken);
    }
    return name;
}

char *upload_finish(struct upload *upload, GError **error) {
    enum file_format format = FORMAT_UNKNOWN;
    if (!file_format_detect(upload->draft->fd, &format) || fsync(upload->draft->fd) < 0) {
        content_refuse_errno(error, "the file");
        return NULL;
    }
    rename_upload(upload, file_name_clean(upload->name, format));
    if ((file_is_named(upload->name, OFFICE_EXTENSIONS) && !convert(upload, error)) ||
        !background_run(upload->site, LANE_PICTURES, try_file, upload, error))
        return NULL;
    folder_lock(upload->fd);
    rename_upload(upload, find_free_name(upload));
    bool done = file_is_named(upload->name, TABLE_EXTENSIONS)
                    ? publish_table(upload, error)
                    : draft_publish(upload->draft, upload->name, false, error);
    return done ? g_strdup(upload->name) : NULL;
}

void upload_destroy(struct upload *upload) {
    if (!upload)
        return;
    draft_destroy(upload->draft);
    if (upload->fd >= 0)
        close(upload->fd);
    live_show_destroy(upload->live);
    g_free(upload->name);
    g_free(upload);
}
