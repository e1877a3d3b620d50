/* Times the real compositor, drawing into two buffers in turn as on a display. A memcpy of the
 * frame is timed between the rounds of each case, so that both meet the same noise. An argument
 * picks the cases whose names contain it. */
#include "bench/rivals.h"
#include "bench/scenario.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 7, COPIES = 40, MAX_FRAMES = 256, MAX_SCENARIOS = 64 };

/* Targets for one case's median against another's. */
static const struct comparison {
    const char *slower, *faster;
    double least, most;
} comparisons[] = {
    {"wave and parallax, llvmpipe", "wave and parallax", 0, INFINITY},
    {"layered parallax, ray marching", "layered parallax alone", 0, INFINITY},
    {"melt of stills, cairo", "melt of stills", 3, INFINITY},
    {"doom of stills, cairo", "doom of stills", 3, INFINITY},
    {"drip of stills", "melt of stills", 0, 2},
    {"drip of stills, turned", "melt of stills, turned", 0, 2},
    {"drip of live slides, titles, ticker", "melt of live slides, titles, ticker", 0, 2},
    {"layered parallax alone", "parallax alone", 0, 2},
    {"heat and layered parallax", "heat and parallax", 0, 2},
    {"haze, zone of a third", "haze", 0, 0.4},
    {"parallax, zone of a third", "parallax alone", 0, 0.4},
    {"melt of stills, zone of a third", "melt of stills", 0, 0.4},
    {"drip of stills, zone of a third", "drip of stills", 0, 0.4},
    {"wave and parallax, turned", "wave and parallax", 0, 1.25},
    {"heat and parallax, turned", "heat and parallax", 0, 1.25},
    {"melt of stills, turned", "melt of stills", 0, 1.25},
    {"ticker over a still, turned", "ticker over a still", 0, 1.25},
    {"wave and parallax, tile of a 2x2 wall", "wave and parallax", 0, 1.25},
    {"wave and parallax, 4K", "wave and parallax", 0, 4.5},
    {"wave and parallax, 4K", "wave and parallax, 4K, two threads", 1.7, INFINITY},
    {"wave and parallax, C reference", "wave and parallax, SSE2", 4, INFINITY},
};

static double medians[MAX_SCENARIOS];

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double percentile(double *values, int count, double share) {
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return values[(int)((count - 1) * share + 0.5)];
}

static double time_frame(struct bench *bench, struct compositor *compositor, int index) {
    struct frame frame = bench_seek(bench, index);
    usec start = clock_monotonic();
    if (bench->scenario->drawer == COMPOSITOR)
        compositor_draw(compositor, &bench->scene, &frame);
    else
        rival_draw(bench, &bench->buffers[index % 2]);
    return (double)(clock_monotonic() - start) / USEC_PER_MSEC;
}

static double time_copy(const struct bench *bench, int index) {
    usec start = clock_monotonic();
    memcpy(bench->buffers[index % 2].pixels, bench->still.pixels,
           (size_t)bench->still.stride * (size_t)bench->still.height);
    return (double)(clock_monotonic() - start) / USEC_PER_MSEC;
}

static bool draws_the_same(struct bench *bench, int index) {
    time_frame(bench, NULL, index);
    rival_read(bench, &bench->buffers[index % 2]);
    struct image ours = draw_once(bench->renderer, &bench->scene);
    double psnr = psnr_between(&ours, &bench->buffers[index % 2]);
    image_finish(&ours);
    printf(isinf(psnr) ? "  the same pixels" : "  agrees to %.1f dB", psnr);
    /* The ray marcher stretches what the layers fill in. */
    return bench->scenario->drawer == LLVMPIPE ? psnr >= (bench->scenario->layers ? 25 : 45)
                                               : isinf(psnr);
}

/* The worst frame is the slowest by its median over the rounds, which leaves out the scheduler. */
static bool run(struct bench *bench) {
    static double all[ROUNDS * MAX_FRAMES], by_frame[MAX_FRAMES][ROUNDS], copies[ROUNDS * COPIES];
    const struct scenario *scenario = bench->scenario;
    int frames = bench_frame_count(bench);
    int rounds = scenario->drawer == COMPOSITOR && !scenario->cpu ? ROUNDS : 3;
    int first = bench->plan ? 0 : 2;
    int count = 0;
    for (int round = 0; round < rounds; round++) {
        struct compositor *compositor = compositor_create(bench->renderer);
        for (int i = 0; i < COPIES; i++)
            copies[(round * COPIES) + i] = time_copy(bench, i);
        for (int i = 0; i < frames; i++) {
            all[count] = by_frame[i][round] = time_frame(bench, compositor, i);
            count += i >= first;
        }
        compositor_destroy(compositor);
    }
    double worst = 0;
    for (int i = first; i < frames; i++)
        worst = MAX(worst, percentile(by_frame[i], rounds, 0.5));
    double copy = percentile(copies, rounds * COPIES, 0.5), median = percentile(all, count, 0.5);
    printf("%-38s %7.2f %7.2f %7.2f %8.2f %8.2f", scenario->name, median,
           percentile(all, count, 0.99), copy, median / copy, worst / copy);
    medians[scenario - scenarios] = median;
    if (scenario->target > 0)
        printf("  %-4g %s", scenario->target,
               (scenario->title ? worst : median) / copy <= scenario->target ? "met" : "MISSED");
    bool sound = scenario->drawer == COMPOSITOR || draws_the_same(bench, frames / 3);
    puts("");
    return sound;
}

static double median_of(const char *name) {
    return medians[scenario_named(name) - scenarios];
}

static void print_comparison(const struct comparison *comparison) {
    double ratio = median_of(comparison->slower) / median_of(comparison->faster);
    if (!isnormal(ratio))
        return;
    printf("%-38s / %-35s %6.2f", comparison->slower, comparison->faster, ratio);
    if (comparison->least > 0 || isfinite(comparison->most))
        printf("  at %s %g: %s", comparison->least > 0 ? "least" : "most",
               comparison->least > 0 ? comparison->least : comparison->most,
               ratio >= comparison->least && ratio <= comparison->most ? "met" : "MISSED");
    puts("");
}

int main(int argc, char **argv) {
    bool sound = true;
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%-38s %7s %7s %7s %8s %8s  %s\n", "1080p, one thread; times in ms", "median", "99%",
           "memcpy", "median x", "worst x", "target");
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        if (argc > 1 && !strstr(scenario->name, argv[1]))
            continue;
        struct bench bench = {
            scenario, .renderer = renderer_create(MAX(1, scenario->threads), scenario->cpu)};
        if (!bench.renderer)
            continue;
        bench_prepare(&bench, generated_artwork);
        if (!rival_start(&bench))
            printf("%-38s is not available\n", scenario->name);
        else
            sound = run(&bench) && sound;
        bench_finish(&bench);
    }
    puts("");
    for (size_t i = 0; i < G_N_ELEMENTS(comparisons); i++)
        print_comparison(&comparisons[i]);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
