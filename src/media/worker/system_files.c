#include "media/worker/system_files.h"

#include <glob.h>

static const char *const fixed_paths[] = {
    /* Libraries, their plug-ins, and data such as time zones, locales and poppler's tables. */
    "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share", "/usr/local/lib", "/usr/local/lib64",
    "/usr/local/share", "/etc/ld.so.cache", "/etc/localtime",
    /* What libraries look at to choose their code and their number of threads. */
    "/proc/cpuinfo", "/proc/self/auxv", "/proc/self/maps", "/proc/self/status",
    "/sys/devices/system/cpu", "/sys/devices/system/node", "/dev/urandom"};

static const char *const path_variables[] = {"LD_LIBRARY_PATH", "TZ", "TZDIR"};

static void add_absolute(GPtrArray *paths, const char *list, const char *separator) {
    g_auto(GStrv) items = g_strsplit(list ? list : "", separator, 0);
    for (char **item = items; *item; item++) {
        if (**item == '/')
            g_ptr_array_add(paths, g_strdup(g_strchomp(*item)));
    }
}

/* A board's own FFmpeg is often under /opt. */
static void add_library_folders(GPtrArray *paths) {
    glob_t found = {0};
    glob("/etc/ld.so.conf{,.d/*.conf}", GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *text = NULL;
        g_file_get_contents(found.gl_pathv[i], &text, NULL, NULL);
        add_absolute(paths, text, "\n");
    }
    globfree(&found);
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    if (self)
        g_ptr_array_add(paths, g_path_get_dirname(self));
}

GPtrArray *system_files_list(void) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_paths); i++)
        g_ptr_array_add(paths, g_strdup(fixed_paths[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(path_variables); i++)
        add_absolute(paths, g_getenv(path_variables[i]), ":");
    add_library_folders(paths);
    return paths;
}
