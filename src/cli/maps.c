#include "cli/maps.h"

#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/options.h"
#include "media/depth_map.h"
#include "show/files.h"
#include "show/listing.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A copy of a folder gives its files new times, in any order. */
#define COPYING_SECONDS 60

struct picture_file {
    char *path, *map;
    bool is_named; /* on the command line, and not only in a folder */
};

struct batch {
    bool force;
    GArray *pictures;
    GHashTable *seen;
    unsigned made, kept, failed;
};

static void clear_picture(void *data) {
    struct picture_file *picture = data;
    g_free(picture->path);
    g_free(picture->map);
}

/* What a folder has, by the names that maps go by. */
struct names {
    GHashTable *stems;  /* how many pictures have each */
    GHashTable *mapped; /* the stems and whole names that have a depth map */
};

static struct names names_of(const struct listing *listing) {
    struct names names = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (guint i = 0; listing && i < listing->files->len; i++) {
        const char *path = listing_path(listing, i);
        g_autofree char *stem = file_stem(path);
        if (file_map_kinds(path) >> MAP_DEPTH & 1)
            g_hash_table_add(names.mapped, file_stem(stem));
        else if (!file_map_kinds(path))
            g_hash_table_insert(
                names.stems, g_strdup(stem),
                GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(names.stems, stem)) + 1));
    }
    return names;
}

static time_t changed_at(const char *path) {
    struct stat status = {0};
    stat(path, &status);
    return status.st_mtime;
}

/* x.jpg and x.png cannot share x.depth.png. */
static void add_picture(struct batch *batch, const char *path, const struct names *names,
                        bool is_named) {
    g_autofree char *stem = file_stem(path);
    if (!g_hash_table_add(batch->seen, g_strdup(path)))
        return;
    bool by_whole_name = GPOINTER_TO_INT(g_hash_table_lookup(names->stems, stem)) > 1 ||
                         g_hash_table_contains(names->mapped, path);
    g_autofree char *map = g_strconcat(by_whole_name ? path : stem, DEPTH_SUFFIX, NULL);
    if (!batch->force && (g_hash_table_contains(names->mapped, stem) ||
                          g_hash_table_contains(names->mapped, path))) {
        batch->kept++;
        if (changed_at(path) > changed_at(map) + COPYING_SECONDS && access(map, F_OK) == 0)
            log_warning("%s is newer than its map; name it with --force to make that again", path);
        return;
    }
    struct picture_file picture = {g_strdup(path), g_steal_pointer(&map), is_named};
    g_array_append_val(batch->pictures, picture);
}

static void add_argument(struct batch *batch, const char *argument) {
    g_autofree char *path = g_canonicalize_filename(argument, NULL);
    if (access(path, R_OK) < 0) {
        log_error("%s: %s", argument, g_strerror(errno));
        batch->failed++;
        return;
    }
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *folder = is_folder ? g_strdup(path) : g_path_get_dirname(path);
    g_autoptr(Listing) listing =
        listing_make(folder, LIST_FOLDER | (is_folder ? LIST_RECURSIVE : 0), NULL, NULL);
    struct names names = names_of(listing);
    /* `swelter maps *` names the maps too. */
    if (!is_folder && !file_map_kinds(path))
        add_picture(batch, path, &names, true);
    for (guint i = 0; is_folder && listing && i < listing->files->len; i++) {
        if (!listing_file(listing, i)->is_gap && !file_map_kinds(listing_path(listing, i)))
            add_picture(batch, listing_path(listing, i), &names, false);
    }
    for (guint i = 0; is_folder && listing && i < listing->problems->len; i++, batch->failed++) {
        g_autofree char *line = problem_format(listing->problems->pdata[i]);
        log_error("%s", line);
    }
    g_hash_table_unref(names.stems);
    g_hash_table_unref(names.mapped);
}

static void tell(const char *path, const char *what) {
    g_autofree char *name = text_printable(path);
    printf("%s%s\n", name, what);
    (void)fflush(stdout);
}

/* Returns false if there is no point in going on. */
static bool make_one(struct batch *batch, const struct picture_file *picture,
                     struct worker *estimator) {
    __attribute__((cleanup(depth_map_finish))) struct depth_map map = {0};
    g_autoptr(GError) error = NULL;
    struct worker *worker = worker_create_preparer(PACE_NORMAL);
    bool made = depth_map_make(&map, worker, estimator,
                               &(struct depth_request){.path = picture->path}, &error);
    worker_destroy(worker);
    progress_clear();
    if (made && !map.png) {
        tell(picture->path, ": not a photograph, so it needs no map");
    } else if (made && g_file_set_contents(picture->map, g_bytes_get_data(map.png, NULL),
                                           (gssize)g_bytes_get_size(map.png), &error)) {
        tell(picture->map, map.step == MAP_FLAT ? " (flat: a poster, a screenshot or text)" : "");
        batch->made++;
    } else if (map.model_failed) {
        log_error("%s", error->message);
        batch->failed++;
    } else if (made || picture->is_named || file_is_named_like_media(picture->path)) {
        log_error("%s: %s", picture->path, error->message);
        batch->failed++;
    }
    return !map.model_failed;
}

static void make_all(struct batch *batch) {
    struct worker *estimator = estimator_create(PACE_NORMAL);
    bool going = true;
    for (guint i = 0; going && i < batch->pictures->len; i++) {
        const struct picture_file *picture =
            &g_array_index(batch->pictures, struct picture_file, i);
        g_autofree char *name = g_path_get_basename(picture->path);
        progress_show((double)i / batch->pictures->len, "%u of %u: %s", i + 1, batch->pictures->len,
                      name);
        going = make_one(batch, picture, estimator);
    }
    worker_destroy(estimator);
    printf("%u written", batch->made);
    if (batch->kept > 0)
        printf(", %u had a map already (--force makes it again)", batch->kept);
    printf(batch->failed > 0 ? ", %u failed\n" : "\n", batch->failed);
}

int maps_main(char **argv) {
    gboolean force = FALSE;
    const GOptionEntry entries[] = {
        {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Make the maps that are there already too",
         NULL},
        {0},
    };
    struct usage usage = {.command = "maps",
                          .arguments = "PICTURE|FOLDER...",
                          .summary = "Write x.depth.png beside each picture.",
                          .entries = entries,
                          .draws = false,
                          .max_arguments = G_MAXINT};
    struct common_options common = {0};
    int status = EXIT_USAGE;
    if (options_parse(&usage, argv, &common) &&
        (common.arguments ||
         options_refuse("maps needs pictures or folders: swelter maps photos"))) {
        g_autoptr(GArray) pictures = g_array_new(FALSE, FALSE, sizeof(struct picture_file));
        g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_array_set_clear_func(pictures, clear_picture);
        struct batch batch = {.force = force, .pictures = pictures, .seen = seen};
        for (char **argument = common.arguments; argument && *argument; argument++)
            add_argument(&batch, *argument);
        make_all(&batch);
        status = batch.failed > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    }
    options_finish(&common);
    return status;
}
