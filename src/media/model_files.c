#include "media/model_files.h"

#include "build_config.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *user_folder(void) {
    return g_build_filename(g_get_user_data_dir(), "swelter", "models", NULL);
}

bool model_has_system_folder(void) {
    const char *build = g_getenv("SWELTER_BUILD");
    return !build || !*build;
}

char *model_folder(void) {
    return geteuid() == 0 && model_has_system_folder() && !g_getenv("XDG_DATA_HOME")
               ? g_strdup(SWELTER_MODEL_DIR)
               : user_folder();
}

bool model_needs_sudo(void) {
    return model_has_system_folder() && g_str_equal(g_get_user_name(), "swelter");
}

static double changed_at(const char *path) {
    struct stat status = {0};
    stat(path, &status);
    return (double)status.st_mtim.tv_sec + ((double)status.st_mtim.tv_nsec / 1e9);
}

static int compare_ages(const void *a, const void *b) {
    double first = changed_at(*(char *const *)a), second = changed_at(*(char *const *)b);
    return (first < second) - (first > second);
}

static void add_folder(GPtrArray *paths, const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        if (name[0] != '.' && g_str_has_suffix(name, MODEL_SUFFIX))
            g_ptr_array_add(found, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(found, compare_ages);
    g_ptr_array_extend_and_steal(paths, found);
}

GPtrArray *model_list(void) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *own = user_folder();
    add_folder(paths, own);
    if (model_has_system_folder())
        add_folder(paths, SWELTER_MODEL_DIR);
    return paths;
}

char *model_name(const char *path) {
    char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, MODEL_SUFFIX))
        name[strlen(name) - strlen(MODEL_SUFFIX)] = '\0';
    return name;
}

char *model_find(void) {
    const char *named = g_getenv(MODEL_VARIABLE);
    if (named && *named)
        return g_strdup(named);
    g_autoptr(GPtrArray) paths = model_list();
    return paths->len > 0 ? g_strdup(paths->pdata[0]) : NULL;
}
