/* Preloaded, it makes the daemon take longer over each frame, by as many milliseconds as the file
 * $SLOW_DRAWING has bytes. The renderer calls this function once for each frame that it paints. */
#include <dlfcn.h>
#include <glib.h>
#include <pixman.h>
#include <sys/stat.h>

__attribute__((visibility("default"))) pixman_box32_t *
pixman_region32_rectangles(const pixman_region32_t *region, int *n_rects) {
    __typeof__(pixman_region32_rectangles) *real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "pixman_region32_rectangles");
    struct stat file;
    if (stat(g_getenv("SLOW_DRAWING"), &file) == 0)
        g_usleep((gulong)file.st_size * 1000);
    return real(region, n_rects);
}
