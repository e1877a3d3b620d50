#include "show/listing.h"

#include "base/failure.h"
#include "base/file_format.h"
#include "base/path.h"
#include "base/random.h"
#include "base/tiff.h"
#include "show/companions.h"
#include "show/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_PROBLEMS 20

static struct listing *listing_create(void) {
    struct listing *listing = g_atomic_rc_box_new0(struct listing);
    listing->files = g_array_new(FALSE, FALSE, sizeof(struct listed_file));
    listing->paths = g_string_new(NULL);
    listing->folders = g_ptr_array_new_with_free_func(g_free);
    listing->companions = g_ptr_array_new_with_free_func(g_free);
    listing->problems = problems_create();
    return listing;
}

static void listing_finish(void *data) {
    struct listing *listing = data;
    g_array_unref(listing->files);
    g_string_free(listing->paths, TRUE);
    g_ptr_array_unref(listing->folders);
    g_ptr_array_unref(listing->companions);
    g_ptr_array_unref(listing->problems);
    g_bytes_unref(listing->text);
}

struct listing *listing_ref(struct listing *listing) {
    return g_atomic_rc_box_acquire(listing);
}

void listing_unref(struct listing *listing) {
    if (listing)
        g_atomic_rc_box_release_full(listing, listing_finish);
}

const struct listed_file *listing_file(const struct listing *listing, size_t index) {
    return &g_array_index(listing->files, struct listed_file, index);
}

const char *listing_path(const struct listing *listing, size_t index) {
    return listing->paths->str + listing_file(listing, index)->path;
}

static void add_problem(struct listing *listing, const char *path, enum error_kind kind,
                        const char *message) {
    listing->incomplete = listing->incomplete || kind == ERROR_PASSING;
    if (listing->problems->len < MAX_PROBLEMS)
        problems_add(listing->problems, SEVERITY_ERROR, path, (struct place){0}, "%s", message);
}

static void append_file(struct listing *listing, const char *path, struct listed_file file) {
    file.path = (uint32_t)listing->paths->len;
    g_string_append_len(listing->paths, path, (gssize)strlen(path) + 1);
    g_array_append_val(listing->files, file);
}

static uint64_t stamp_of(const struct stat *status) {
    uint64_t stamp = random_mix(status->st_ino, (uint64_t)status->st_size);
    stamp = random_mix(stamp, (uint64_t)status->st_mtim.tv_sec);
    stamp = random_mix(stamp, (uint64_t)status->st_ctim.tv_sec);
    return random_mix(stamp, (uint64_t)status->st_ctim.tv_nsec);
}

/* Opening every file of a large folder would be slow, so a name that says something is trusted.
 * Returns an errno value. */
static int find_whether_paged(const char *path, struct listed_file *file) {
    file->has_pages = file_is_named(path, "pdf");
    if (file->has_pages || (file_is_named_like_media(path) && !file_is_named(path, "tif tiff")))
        return 0;
    int fd = path_open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno;
    enum file_format format = FORMAT_UNKNOWN;
    int failure = file_format_detect(fd, &format) ? 0 : errno;
    g_autoptr(GArray) pages = format == FORMAT_TIFF ? tiff_list_pages(fd, 2) : NULL;
    file->has_pages = format == FORMAT_PDF || (pages && pages->len > 1);
    close(fd);
    return failure;
}

/* A lasting error is left for whoever loads the file to report. */
static void add_file(struct listing *listing, const char *path, struct listed_file file) {
    struct stat status;
    int failure = path_stat(path, &status) < 0 ? errno : 0;
    if (!failure) {
        file.stamp = stamp_of(&status);
        file.changed = status.st_mtime;
        failure = S_ISREG(status.st_mode) ? find_whether_paged(path, &file) : 0;
    }
    if (failure && error_kind_of_errno(failure) == ERROR_PASSING)
        add_problem(listing, path, ERROR_PASSING, g_strerror(failure));
    append_file(listing, path, file);
}

static void add_gap(struct listing *listing, const char *path, const char *why) {
    add_problem(listing, path, ERROR_PASSING, why);
    append_file(listing, path, (struct listed_file){.is_gap = true});
}

/* The place of each file, and of the first file under each folder, counted from 1. */
static GHashTable *index_paths(const struct listing *listing) {
    GHashTable *places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < listing->files->len; i++) {
        char *path = g_strdup(listing_path(listing, i));
        for (; !g_hash_table_contains(places, path); path = g_path_get_dirname(path))
            g_hash_table_insert(places, path, GUINT_TO_POINTER(i + 1));
        g_free(path);
    }
    return places;
}

static bool is_at_or_under(const char *path, const char *top) {
    return g_str_has_prefix(path, top) && strchr("/", path[strlen(top)]);
}

void listing_fill_gaps(struct listing *listing, const struct listing *earlier) {
    if (!listing->text && earlier->text && listing->is_folder)
        listing->text = g_bytes_ref(earlier->text);
    g_autoptr(GHashTable) places = index_paths(earlier);
    g_autoptr(GArray) files = listing->files;
    g_autoptr(GString) paths = listing->paths;
    listing->files = g_array_new(FALSE, FALSE, sizeof(struct listed_file));
    listing->paths = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        struct listed_file file = g_array_index(files, struct listed_file, i);
        const char *path = paths->str + file.path;
        guint place = file.is_gap ? GPOINTER_TO_UINT(g_hash_table_lookup(places, path)) : 0;
        if (place == 0)
            append_file(listing, path, file);
        for (guint k = place - 1;
             place > 0 && k < earlier->files->len && is_at_or_under(listing_path(earlier, k), path);
             k++)
            append_file(listing, listing_path(earlier, k), *listing_file(earlier, k));
    }
}

static bool is_passing(int failure) {
    return failure && error_kind_of_errno(failure) == ERROR_PASSING;
}

struct walk {
    struct listing *listing;
    bool recursive;
    storage_guard *guard;
    GHashTable *entered; /* a symbolic link may lead back up */
};

/* `irregular` gains the names that may be anything but a plain file. Returns an errno value. */
static int read_names(const char *path, GPtrArray *names, GHashTable *irregular) {
    g_autofree char *found = path_find(path);
    DIR *folder = opendir(found);
    if (!folder)
        return errno;
    int failure = 0;
    while (names->len <= FOLDER_MAX_FILES) {
        errno = 0;
        const struct dirent *item = readdir(folder);
        if (!item) {
            failure = errno;
            break;
        }
        if (file_is_junk(item->d_name) || g_str_equal(item->d_name, PLAYLIST_NAME))
            continue;
        char *name = g_strdup(item->d_name);
        g_ptr_array_add(names, name);
        if (item->d_type != DT_REG)
            g_hash_table_add(irregular, name);
    }
    closedir(folder);
    file_names_sort(names);
    return failure;
}

static bool is_first_visit(const struct walk *walk, const char *path) {
    struct stat status;
    return path_stat(path, &status) < 0 ||
           g_hash_table_add(walk->entered, g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev,
                                                           (uintmax_t)status.st_ino));
}

/* Returns an errno value for the folder itself. */
static int walk_folder(const struct walk *walk, const char *path, uint64_t storage) {
    struct listing *listing = walk->listing;
    if (!is_first_visit(walk, path))
        return 0;
    g_ptr_array_add(listing->folders, g_strdup(path));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) irregular = g_hash_table_new(NULL, NULL);
    int failure = read_names(path, names, irregular);
    if (is_passing(failure)) {
        add_gap(listing, path, g_strerror(failure));
        return failure;
    }
    if (failure && failure != ENOENT)
        add_problem(listing, path, ERROR_LASTING, g_strerror(failure));

    g_autoptr(Companions) companions = companions_create(names);
    for (guint i = 0; i < names->len && listing->files->len <= FOLDER_MAX_FILES; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        bool is_plain = !g_hash_table_contains(irregular, names->pdata[i]);
        bool is_guarded = !is_plain && walk->guard;
        uint64_t child_storage = is_guarded ? walk->guard(child) : storage;
        struct stat status = {0};
        if (is_guarded && !child_storage) {
            add_gap(listing, child, NOT_ANSWERING);
        } else if (!is_plain && path_stat(child, &status) < 0 && is_passing(errno)) {
            add_gap(listing, child, g_strerror(errno));
        } else if (!S_ISDIR(status.st_mode)) {
            enum companion companion = companions_judge(companions, names->pdata[i]);
            if (companion == COMPANION_YES)
                g_ptr_array_add(listing->companions, g_strdup(child));
            else
                add_file(listing, child,
                         (struct listed_file){.storage = child_storage,
                                              .may_be_live = companion == COMPANION_IF_SHORT});
        } else if (walk->recursive) {
            walk_folder(walk, child, child_storage);
        }
        /* Back on this folder's own storage, in case that is what hangs next. */
        if (child_storage != storage && walk->guard)
            walk->guard(path);
    }
    return failure;
}

static int add_folder(struct listing *listing, const char *path, enum listing_mode mode,
                      storage_guard *guard, uint64_t storage) {
    g_autoptr(GHashTable) entered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct walk walk = {
        .listing = listing, .recursive = mode & LIST_RECURSIVE, .guard = guard, .entered = entered};
    listing->is_folder = true;
    int failure = walk_folder(&walk, path, storage);
    listing->is_absent = failure == ENOENT;
    if (listing->files->len > FOLDER_MAX_FILES) {
        g_array_set_size(listing->files, FOLDER_MAX_FILES);
        problems_add(listing->problems, SEVERITY_ERROR, path, (struct place){0},
                     "only %d files of a folder are played", FOLDER_MAX_FILES);
    }
    return failure;
}

static bool add_text(struct listing *listing, const char *path, const struct stat *status,
                     GError **error) {
    char *text = NULL;
    size_t length = 0;
    g_autoptr(GError) unread = NULL;
    g_autofree char *found = path_find(path);
    if (!S_ISREG(status->st_mode))
        add_problem(listing, path, ERROR_LASTING,
                    S_ISDIR(status->st_mode) ? "a folder, not a file" : "not a file or a folder");
    else if ((uint64_t)status->st_size > CONFIG_MAX_BYTES)
        add_problem(listing, path, ERROR_LASTING, "a config may be at most 4 MiB");
    else if (!g_file_get_contents(found, &text, &length, &unread))
        return refuse_as(error, ERROR_PASSING, "%s", unread->message);
    else
        listing->text = g_bytes_new_take(text, length);
    return true;
}

/* Of a file that is named neither like a slide nor like a config. One that cannot play counts too,
 * since it then gets a message that says what it is. */
static bool holds_media(const char *path) {
    int fd = file_is_named(path, "yaml yml json")
                 ? -1
                 : path_open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    enum file_format format = FORMAT_UNKNOWN;
    bool is_read = file_format_detect(fd, &format);
    close(fd);
    return is_read && format != FORMAT_UNKNOWN && format != FORMAT_TEXT && format != FORMAT_EMPTY &&
           format != FORMAT_UNWRITTEN;
}

/* `failure` is why the path could not be looked at, if so. */
static bool add_config(struct listing *listing, const char *path, enum listing_mode mode,
                       const struct stat *status, int failure, GError **error) {
    listing->is_absent = mode == LIST_TEXT && failure == ENOENT;
    if (failure)
        add_problem(listing, path, ERROR_LASTING, g_strerror(failure));
    bool is_show = mode == LIST_CONFIG && !failure &&
                   (S_ISDIR(status->st_mode) || file_is_named_like_media(path) ||
                    file_is_named(path, "pdf") || (S_ISREG(status->st_mode) && holds_media(path)));
    return failure || is_show || add_text(listing, path, status, error);
}

static void add_playlist(struct listing *listing, const char *folder) {
    g_autofree char *path = g_build_filename(folder, PLAYLIST_NAME, NULL);
    g_autoptr(GError) error = NULL;
    struct stat status;
    if (path_stat(path, &status) < 0) {
        if (is_passing(errno))
            add_problem(listing, path, ERROR_PASSING, g_strerror(errno));
    } else if (!add_text(listing, path, &status, &error)) {
        add_problem(listing, path, ERROR_PASSING, error->message);
    }
}

static bool is_taken_as_folder(const char *path, enum listing_mode mode) {
    mode &= ~(LIST_RECURSIVE | LIST_ONLY_PLAYLIST);
    return mode == LIST_FOLDER || (mode == LIST_EITHER && g_str_has_suffix(path, "/"));
}

static bool fill(struct listing *listing, const char *path, enum listing_mode mode,
                 storage_guard *guard, GError **error) {
    uint64_t storage = guard ? guard(path) : 0;
    if (guard && !storage)
        return refuse_as(error, ERROR_PASSING, NOT_ANSWERING);
    struct stat status;
    int failure = path_stat(path, &status) < 0 ? errno : 0;
    if (is_passing(failure))
        return refuse_as(error, ERROR_PASSING, "%s", g_strerror(failure));
    if (mode == LIST_CONFIG || mode == LIST_TEXT)
        return add_config(listing, path, mode, &status, failure, error);
    if (mode != LIST_FILE && !failure && S_ISDIR(status.st_mode))
        add_playlist(listing, path);
    if (mode & LIST_ONLY_PLAYLIST)
        return true;
    if (!is_taken_as_folder(path, mode) &&
        (mode == LIST_FILE || failure || !S_ISDIR(status.st_mode))) {
        add_file(listing, path, (struct listed_file){.storage = storage});
        return true;
    }
    failure = add_folder(listing, path, mode, guard, storage);
    if (is_passing(failure))
        return refuse_as(error, ERROR_PASSING, "%s", g_strerror(failure));
    return true;
}

struct listing *listing_make(const char *path, enum listing_mode mode, storage_guard *guard,
                             GError **error) {
    g_autoptr(Listing) listing = listing_create();
    return fill(listing, path, mode, guard, error) ? g_steal_pointer(&listing) : NULL;
}

struct listing *listing_of_error(const char *path, enum listing_mode mode, const GError *error) {
    struct listing *listing = listing_create();
    add_problem(listing, path, error_kind_of(error), error->message);
    listing->is_folder = is_taken_as_folder(path, mode);
    if (!listing->is_folder)
        append_file(listing, path, (struct listed_file){0});
    return listing;
}

static GVariant *pack_bytes(const void *bytes, size_t size) {
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, size, 1);
}

GVariant *listing_pack(const struct listing *listing) {
    GVariantBuilder problems = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayay)"));
    for (guint i = 0; i < listing->problems->len; i++) {
        const struct problem *problem = listing->problems->pdata[i];
        g_variant_builder_add(&problems, "(^ay^ay)", problem->file, problem->message);
    }
    return g_variant_new(
        "(bbb@ay@ay@aaya(ayay)m@ay)", listing->is_folder, listing->is_absent, listing->incomplete,
        pack_bytes(listing->files->data, listing->files->len * sizeof(struct listed_file)),
        pack_bytes(listing->paths->str, listing->paths->len),
        g_variant_new_bytestring_array((const char **)listing->folders->pdata,
                                       (gssize)listing->folders->len),
        &problems,
        listing->text ? g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, listing->text, TRUE)
                      : NULL);
}

struct listing *listing_unpack(GVariant *packed) {
    gboolean is_folder = FALSE, is_absent = FALSE, incomplete = FALSE;
    g_autoptr(GVariant) files = NULL;
    g_autoptr(GVariant) paths = NULL;
    g_autoptr(GVariant) text = NULL;
    g_autoptr(GVariantIter) problems = NULL;
    g_autofree char **folders = NULL;
    g_variant_get(packed, "(bbb@ay@ay^aaya(ayay)m@ay)", &is_folder, &is_absent, &incomplete, &files,
                  &paths, &folders, &problems, &text);
    struct listing *listing = listing_create();
    listing->is_folder = is_folder;
    listing->is_absent = is_absent;
    listing->incomplete = incomplete;
    g_array_append_vals(listing->files, g_variant_get_data(files),
                        (guint)(g_variant_get_size(files) / sizeof(struct listed_file)));
    g_string_append_len(listing->paths, g_variant_get_data(paths),
                        (gssize)g_variant_get_size(paths));
    for (char **folder = folders; *folder; folder++)
        g_ptr_array_add(listing->folders, *folder);
    const char *file = NULL, *message = NULL;
    while (g_variant_iter_next(problems, "(^&ay^&ay)", &file, &message))
        problems_add(listing->problems, SEVERITY_ERROR, file, (struct place){0}, "%s", message);
    if (text)
        listing->text = g_bytes_new(g_variant_get_data(text), g_variant_get_size(text));
    return listing;
}

bool listing_equal(const struct listing *a, const struct listing *b) {
    g_autoptr(GVariant) first = g_variant_ref_sink(listing_pack(a));
    g_autoptr(GVariant) second = g_variant_ref_sink(listing_pack(b));
    return g_variant_equal(first, second);
}
