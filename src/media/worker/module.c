#include "media/worker/module.h"

#include "base/problem.h"

#include <dlfcn.h>
#include <unistd.h>

void *module_load(const char *name, const char *symbol, GError **error) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    /* The modules now installed may be of another version. The next worker will know. */
    if (self && g_str_has_suffix(self, " (deleted)")) {
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "the decoder has just been replaced");
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(self ? self : "/");
    g_autofree char *path = g_strdup_printf("%s/%s.so", folder, name);
    void *module = dlopen(path, RTLD_LAZY);
    void *function = module ? dlsym(module, symbol) : NULL;
    if (!function && g_str_equal(name, "video") && access(path, F_OK) < 0)
        g_set_error(error, SWELTER_ERROR, 0,
                    "a video, and video support is not installed (the swelter-video package, or a "
                    "build with FFmpeg)");
    else if (!function)
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "%s", dlerror());
    return function;
}
