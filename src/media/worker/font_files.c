#include "media/worker/font_files.h"

#include <dirent.h>
#include <fontconfig/fontconfig.h>

/* Landlock judges a link by where it leads, and packages link to fonts all over the disk. */
static void add_links_in(GPtrArray *paths, const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        g_autofree char *name = g_build_filename(path, entry->d_name, NULL);
        if (entry->d_type == DT_LNK ||
            (entry->d_type == DT_UNKNOWN && g_file_test(name, G_FILE_TEST_IS_SYMLINK)))
            g_ptr_array_add(paths, g_steal_pointer(&name));
    }
    closedir(folder);
}

static void add_list(GPtrArray *paths, FcStrList *list) {
    if (!list)
        return;
    for (FcChar8 *path = FcStrListNext(list); path; path = FcStrListNext(list))
        g_ptr_array_add(paths, g_strdup((const char *)path));
    FcStrListDone(list);
}

/* fontconfig brings its cache up to date here, so a confined worker has nothing to write, and
 * cannot spoil the cache for the next. */
void font_files_add(GPtrArray *paths) {
    if (!FcInit())
        return;
    guint first = paths->len;
    add_list(paths, FcConfigGetFontDirs(NULL));
    for (guint i = first, end = paths->len; i < end; i++)
        add_links_in(paths, paths->pdata[i]);
    add_list(paths, FcConfigGetCacheDirs(NULL));
    add_list(paths, FcConfigGetConfigDirs(NULL));
    add_list(paths, FcConfigGetConfigFiles(NULL));
}
