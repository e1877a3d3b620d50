/* Usage: bench_rounds SCENARIO [PICTURE.png DEPTH.png]
 * Draws a scenario when release.py asks, so that it can give several programs their rounds in turn.
 * Each line of the input gets a line in answer:
 *
 *     round          the processor time of each frame, in milliseconds
 *     frame NUMBER   writes it to frame.png
 *     artwork        writes colour.png, depth.png and haze.png
 */
#include "bench/scenario.h"

#ifdef FIRST_RELEASE
#define rival_start(bench) true
#define rival_draw(bench, out) abort()
#define rival_read(bench, out) (void)0
#else
#include "bench/rivals.h"
#endif

#include <cairo.h>
#include <glib.h>
#include <stdio.h>
#include <time.h>

static char **photograph_files;

static cairo_surface_t *surface_of(const struct image *image) {
    return cairo_image_surface_create_for_data(
        image->pixels, image->pixel_size == 1 ? CAIRO_FORMAT_A8 : CAIRO_FORMAT_RGB24, image->width,
        image->height, (int)image->stride);
}

static struct image load_scaled(const char *path, int width, int height, cairo_filter_t filter) {
    struct image image = image_create(width, height, 4, 0);
    cairo_surface_t *from = cairo_image_surface_create_from_png(path), *to = surface_of(&image);
    if (cairo_surface_status(from) != CAIRO_STATUS_SUCCESS)
        g_error("cannot read %s", path);
    cairo_t *cairo = cairo_create(to);
    cairo_scale(cairo, (double)width / cairo_image_surface_get_width(from),
                (double)height / cairo_image_surface_get_height(from));
    cairo_set_source_surface(cairo, from, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo), filter);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_paint(cairo);
    cairo_destroy(cairo);
    cairo_surface_destroy(from);
    cairo_surface_destroy(to);
    return image;
}

static const struct artwork *photograph(int width, int height) {
    static struct artwork artwork;
    artwork =
        (struct artwork){load_scaled(photograph_files[0], width, height, CAIRO_FILTER_BILINEAR),
                         image_create(width, height, 1, 0), image_create(width, height, 1, 0)};
    struct image grey = load_scaled(photograph_files[1], width, height, CAIRO_FILTER_NEAREST);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++)
            *image_at(&artwork.depth, x, y) = (uint8_t)*pixel_of(&grey, x, y);
    }
    image_finish(&grey);
    return &artwork;
}

static void save(const struct image *image, const char *path) {
    cairo_surface_t *surface = surface_of(image);
    if (cairo_surface_write_to_png(surface, path) != CAIRO_STATUS_SUCCESS)
        g_error("cannot write %s", path);
    cairo_surface_destroy(surface);
}

static double processor_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return ((double)now.tv_sec * 1e3) + ((double)now.tv_nsec / 1e6);
}

static double time_frame(struct bench *bench, struct compositor *compositor, int index) {
    struct frame frame = bench_seek(bench, index);
    double start = processor_milliseconds();
    if (bench->scenario->drawer == COMPOSITOR)
        compositor_draw(compositor, &bench->scene, &frame);
    else
        rival_draw(bench, &bench->buffers[index % 2]);
    return processor_milliseconds() - start;
}

static void answer(struct bench *bench, const char *line) {
    struct compositor *compositor = compositor_create(bench->renderer);
    if (g_str_has_prefix(line, "round")) {
        /* But for a transition, the first two only fill the buffers. */
        for (int i = 0; i < bench_frame_count(bench); i++) {
            double taken = time_frame(bench, compositor, i);
            if (bench->plan || i >= 2)
                printf("%.4f ", taken);
        }
    } else if (g_str_has_prefix(line, "frame ")) {
        int index = (int)g_ascii_strtoll(line + strlen("frame "), NULL, 10);
        time_frame(bench, compositor, index);
        rival_read(bench, &bench->buffers[index % 2]);
        save(&bench->buffers[index % 2], "frame.png");
    } else {
        save(&bench->artwork->colour, "colour.png");
        save(&bench->artwork->depth, "depth.png");
        save(&bench->artwork->haze, "haze.png");
    }
    compositor_destroy(compositor);
    puts("");
}

int main(int argc, char **argv) {
    struct bench bench = {.scenario = argc > 1 ? scenario_named(argv[1]) : NULL};
    if (!bench.scenario)
        return EXIT_FAILURE;
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    bench.renderer = renderer_create(1, NULL);
    photograph_files = argv + 2;
    bench_prepare(&bench, argc == 4 ? photograph : generated_artwork);
    bool started = rival_start(&bench);
    for (char line[32]; started && fgets(line, sizeof line, stdin);)
        answer(&bench, line);
    bench_finish(&bench);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}
