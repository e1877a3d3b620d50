#include "web/content/thumbnail.h"

#include "media/encode.h"
#include "media/load.h"
#include "web/content/background.h"
#include "web/content/preview.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>

#define CACHE_FOLDER "thumbnails"
#define CACHE_BYTES ((off_t)128 << 20)
#define MAX_PNG_BYTES ((size_t)8 << 20)
#define WRITES_BETWEEN_TRIMS 16

struct kept {
    const char *name;
    time_t made;
    off_t size;
};

static int newest_first(const void *a, const void *b) {
    const struct kept *first = a, *second = b;
    return (first->made < second->made) - (first->made > second->made);
}

static void trim(int cache) {
    g_autoptr(GPtrArray) names = folder_list(cache);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct kept));
    for (guint i = 0; i < names->len; i++) {
        struct stat status;
        if (fstatat(cache, names->pdata[i], &status, AT_SYMLINK_NOFOLLOW) == 0)
            g_array_append_val(files,
                               ((struct kept){names->pdata[i], status.st_mtime, status.st_size}));
    }
    g_array_sort(files, newest_first);
    off_t total = 0;
    for (guint i = 0; i < files->len; i++) {
        const struct kept *file = &g_array_index(files, struct kept, i);
        total += file->size;
        if (total > CACHE_BYTES)
            folder_remove(cache, file->name);
    }
}

static void keep(int cache, const char *name, GBytes *png) {
    static atomic_uint writes;
    if (atomic_fetch_add(&writes, 1) % WRITES_BETWEEN_TRIMS == 0)
        trim(cache);
    if (folder_has_room(cache, g_bytes_get_size(png)))
        folder_write(cache, name, png, NULL, NULL);
}

struct shrinking {
    const struct entry *entry;
    int side;
    GBytes *png;
};

static bool shrink(void *data, const struct work_folder *work_folder, GError **error) {
    static const struct map_spec no_maps[MAP_KIND_COUNT];
    struct shrinking *job = data;
    struct view view = view_for_panel(job->side, job->side, 0, NULL);
    struct picture_request request = {
        .context = {.view = view, .region = view_canvas(&view), .values.wall_time = clock_wall()},
        .path = job->entry->path,
        .background = job->entry->spec->background,
        .oversample = 1,
        .maps = no_maps,
    };
    struct worker *worker = worker_create();
    struct picture picture = {0};
    struct picture_info info = {0};
    g_autoptr(GError) why = NULL;
    if (load_picture(worker, &request, &picture, &info, &why) && picture.colour.pixels)
        job->png = encode_png(worker, &picture.colour, 0, 0, &why);
    picture_finish(&picture);
    picture_info_finish(&info);
    worker_destroy(worker);
    if (!job->png)
        return content_refuse(error, CONTENT_CANNOT_DRAW, "The slide cannot be drawn: %s.",
                              why ? why->message : "it is empty");
    return true;
}

static GBytes *make(const struct web_site *site, const struct slides *slides,
                    const struct slide *slide, int side, GError **error) {
    if (slide->kind == SLIDE_TEXT || slide->kind == SLIDE_TABLE)
        return preview_still(site, slides, slide, side, error);
    struct shrinking job = {slide->entry, side, NULL};
    if (preview_check_files(slides, slide, error))
        background_run(site, LANE_PICTURES, shrink, &job, error);
    return job.png;
}

GBytes *thumbnail_get(const struct web_site *site, const struct slides *slides,
                      const struct slide *slide, const char *stamp, int side, GError **error) {
    g_autofree char *path = g_build_filename(site->state, CACHE_FOLDER, NULL);
    g_autofree char *name = g_strdup_printf("%s-%d.png", stamp, side);
    g_auto(Descriptor) cache = folder_open(path, true, NULL);
    g_autoptr(GBytes) kept = cache < 0 ? NULL : folder_read(cache, name, MAX_PNG_BYTES, NULL);
    if (kept && g_bytes_get_size(kept) > 0)
        return g_steal_pointer(&kept);
    GBytes *png = make(site, slides, slide, side, error);
    if (png && cache >= 0)
        keep(cache, name, png);
    return png;
}
