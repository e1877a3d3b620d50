/* Usage: traced_frames SCENARIO FRAME...
 * Draws those frames for arm.py, which finds them in the trace between the calls of frame_mark. */
#include "bench/scenario.h"

#include <glib.h>

__attribute__((noinline)) static void frame_mark(void) {
    __asm__ volatile("nop");
}

int main(int argc, char **argv) {
    struct bench bench = {.scenario = argc > 1 ? scenario_named(argv[1]) : NULL};
    if (!bench.scenario)
        return EXIT_FAILURE;
    bench.renderer = renderer_create(1, "neon");
    if (!bench.renderer)
        return EXIT_FAILURE;
    bench_prepare(&bench, generated_artwork);
    struct compositor *compositor = compositor_create(bench.renderer);
    for (int i = 2; i < argc; i++) {
        struct frame frame = bench_seek(&bench, (int)g_ascii_strtoll(argv[i], NULL, 10));
        frame_mark();
        compositor_draw(compositor, &bench.scene, &frame);
        frame_mark();
    }
    compositor_destroy(compositor);
    bench_finish(&bench);
    return EXIT_SUCCESS;
}
