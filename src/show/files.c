#include "show/files.h"

#include "base/random.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define PHOTOS "jpg jpeg heic heif"
#define MEDIA PHOTOS " png webp gif tif tiff avif svg svgz mp4 m4v mov mkv webm"
/* Sidecars, and downloads that are under way. */
#define LITTER "aae xmp ini db lnk tmp part partial crdownload filepart swp"

static const char *extension_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

bool file_is_named(const char *path, const char *extensions) {
    const char *dot = extension_of(path);
    for (const char *at = extensions; *dot && *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (strlen(dot + 1) == length && g_ascii_strncasecmp(dot + 1, at, length) == 0)
            return true;
        at += length;
    }
    return false;
}

bool file_is_named_like_media(const char *path) {
    return file_is_named(path, MEDIA);
}

char *file_stem(const char *path) {
    return g_strndup(path, (size_t)(extension_of(path) - path));
}

unsigned file_map_kinds(const char *path) {
    static const char *const names[MAP_KIND_COUNT] = {"depth", "haze", "occlusion"};
    g_autofree char *stem = file_stem(path);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        if (file_is_named(stem, names[kind]))
            return 1U << kind;
    }
    return file_is_named(stem, "maps") ? (1U << MAP_KIND_COUNT) - 1 : 0;
}

uint64_t file_stamp(const char *path) {
    struct stat status;
    if (!path || stat(path, &status) < 0)
        return 0;
    uint64_t stamp = random_mix(status.st_ino, (uint64_t)status.st_size);
    stamp = random_mix(stamp, (uint64_t)status.st_mtim.tv_sec);
    stamp = random_mix(stamp, (uint64_t)status.st_ctim.tv_sec);
    return random_mix(stamp, (uint64_t)status.st_ctim.tv_nsec);
}

static bool is_litter(const char *name) {
    static const char *const names[] = {
        "lost+found", "@eaDir", "__MACOSX", "$RECYCLE.BIN", "Icon\r", "System Volume Information",
        NULL};
    return name[0] == '.' || name[0] == '~' || g_str_has_suffix(name, "~") ||
           g_strv_contains(names, name) || file_is_named(name, LITTER);
}

/* Not the locale's collation, since synchronised boxes must agree on the order. */
static int compare_naturally(const void *first, const void *second) {
    const char *a = *(char *const *)first;
    const char *b = *(char *const *)second;
    while (*a && *b) {
        int difference = g_ascii_tolower(*a) - g_ascii_tolower(*b);
        size_t length = 1;
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, "0123456789");
            difference = (int)length - (int)strspn(b, "0123456789");
            difference = difference ? difference : memcmp(a, b, length);
        } else if (difference && (*a == '.' || *b == '.')) {
            difference = *a == '.' ? -1 : 1; /* menu.png before menu 2.png */
        } else if (difference) {
            difference = (unsigned char)g_ascii_tolower(*a) - (unsigned char)g_ascii_tolower(*b);
        }
        if (difference)
            return difference;
        a += length;
        b += length;
    }
    return *a || *b ? !*b - !*a : strcmp(*(char *const *)first, *(char *const *)second);
}

static void read_names(const char *path, GPtrArray *names, GHashTable *subfolders,
                       GPtrArray *problems) {
    DIR *folder = opendir(path);
    if (!folder) {
        if (errno != ENOENT)
            problems_add(problems, SEVERITY_ERROR, path, (struct place){0}, "%s",
                         g_strerror(errno));
        return;
    }
    for (const struct dirent *item = NULL;
         names->len <= FOLDER_MAX_FILES && (item = readdir(folder));) {
        if (is_litter(item->d_name))
            continue;
        char *name = g_strdup(item->d_name);
        g_ptr_array_add(names, name);
        g_autofree char *child = item->d_type == DT_REG ? NULL : g_build_filename(path, name, NULL);
        if (child && g_file_test(child, G_FILE_TEST_IS_DIR))
            g_hash_table_add(subfolders, name);
    }
    closedir(folder);
    g_ptr_array_sort(names, compare_naturally);
}

/* Natural order puts the files of one stem side by side. */
static bool is_live_photo_clip(const GPtrArray *names, guint index) {
    const char *name = names->pdata[index];
    if (!file_is_named(name, "mov"))
        return false;
    size_t stem = (size_t)(extension_of(name) - name) + 1;
    for (; index > 0 && g_ascii_strncasecmp(names->pdata[index - 1], name, stem) == 0; index--) {
        if (file_is_named(names->pdata[index - 1], PHOTOS) &&
            !file_map_kinds(names->pdata[index - 1]))
            return true;
    }
    return false;
}

struct walk {
    bool recursive;
    GPtrArray *files, *folders, *problems;
    GHashTable *entered; /* a symbolic link may lead back up */
};

static void walk_folder(const struct walk *walk, const char *path) {
    struct stat status = {0};
    if (stat(path, &status) == 0 &&
        !g_hash_table_add(walk->entered, g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev,
                                                         (uintmax_t)status.st_ino)))
        return;
    g_ptr_array_add(walk->folders, g_strdup(path));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) subfolders = g_hash_table_new(NULL, NULL);
    read_names(path, names, subfolders, walk->problems);
    for (guint i = 0; i < names->len && walk->files->len <= FOLDER_MAX_FILES; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        bool is_folder = g_hash_table_contains(subfolders, names->pdata[i]);
        if (is_folder && walk->recursive)
            walk_folder(walk, child);
        else if (!is_folder && !is_live_photo_clip(names, i))
            g_ptr_array_add(walk->files, g_steal_pointer(&child));
    }
}

void folder_list(const char *path, bool recursive, GPtrArray *files, GPtrArray *folders,
                 GPtrArray *problems) {
    g_autoptr(GHashTable) entered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    walk_folder(&(struct walk){recursive, files, folders, problems, entered}, path);
    if (files->len > FOLDER_MAX_FILES) {
        g_ptr_array_set_size(files, FOLDER_MAX_FILES);
        problems_add(problems, SEVERITY_ERROR, path, (struct place){0},
                     "only %d files of a folder are played", FOLDER_MAX_FILES);
    }
}
