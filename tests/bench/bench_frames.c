/* Times the real compositor, drawing into two buffers in turn as on a display. A memcpy of the
 * frame is timed between the rounds of each case, so that both meet the same noise. An argument
 * picks the cases whose names contain it. */
#include "bench/rivals.h"
#include "render/sample_margin.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 7, FRAMES = 60, COPIES = 40, MAX_FRAMES = 256 };

enum painter { COMPOSITOR, LLVMPIPE, CAIRO };

struct scenario {
    const char *name;
    double target; /* for the median, in copies */
    enum haze_preset preset;
    bool parallax, third, zoom, ticker, title, changes, large, wall, zone, layers, grain;
    enum transition_type type;
    int rotation, threads;
    const char *cpu;
    enum painter painter;
};

static const struct scenario scenarios[] = {
    {"wave and parallax", 2.25, HAZE_WAVE, .parallax = true},
    {"heat and parallax", 2.75, HAZE_HEAT, .parallax = true},
    {"jet and parallax", 2.75, HAZE_JET, .parallax = true},
    {"flame and parallax", 2.75, HAZE_FLAME, .parallax = true},
    {"water and parallax", 2.75, HAZE_WATER, .parallax = true},
    {"heat on a third", 1.25, HAZE_HEAT, .third = true},
    {"zoom", 5, .zoom = true},
    {"zoom, heat and parallax", 5, HAZE_HEAT, .parallax = true, .zoom = true},
    {"melt of stills", 1.5, .changes = true},
    {"doom of stills", 1.5, .changes = true, .type = TRANSITION_DOOM},
    {"drip of stills", 0, .changes = true, .type = TRANSITION_DRIP},
    {"fade of stills", 0, .changes = true, .type = TRANSITION_FADE},
    {"melt of live slides, titles, ticker", 7, HAZE_HEAT, .parallax = true, .changes = true,
     .title = true, .ticker = true},
    {"doom of live slides, titles, ticker", 7, HAZE_HEAT, .parallax = true, .changes = true,
     .title = true, .ticker = true, .type = TRANSITION_DOOM},
    {"drip of live slides, titles, ticker", 0, HAZE_HEAT, .parallax = true, .changes = true,
     .title = true, .ticker = true, .type = TRANSITION_DRIP},
    {"ticker over a still", 0.3, .ticker = true},
    {"haze", 0, HAZE_HEAT, .zone = false},
    {"haze, zone of a third", 0, HAZE_HEAT, .zone = true},
    {"parallax alone", 0, .parallax = true},
    {"parallax, zone of a third", 0, .parallax = true, .zone = true},
    {"layered parallax alone", 0, .parallax = true, .layers = true},
    {"layered parallax, turned", 0, .parallax = true, .layers = true, .rotation = 90},
    {"heat and layered parallax", 0, HAZE_HEAT, .parallax = true, .layers = true},
    {"layered parallax and a title", 0, .parallax = true, .layers = true, .title = true},
    {"steam on a third", 0, HAZE_STEAM, .third = true},
    {"grain", 0, .grain = true},
    {"melt of stills, zone of a third", 0, .changes = true, .zone = true},
    {"drip of stills, zone of a third", 0, .changes = true, .type = TRANSITION_DRIP, .zone = true},
    {"wave and parallax, turned", 0, HAZE_WAVE, .parallax = true, .rotation = 90},
    {"heat and parallax, turned", 0, HAZE_HEAT, .parallax = true, .rotation = 90},
    {"melt of stills, turned", 0, .changes = true, .rotation = 90},
    {"drip of stills, turned", 0, .changes = true, .type = TRANSITION_DRIP, .rotation = 90},
    {"ticker over a still, turned", 0, .ticker = true, .rotation = 90},
    {"wave and parallax, tile of a 2x2 wall", 0, HAZE_WAVE, .parallax = true, .wall = true},
    {"wave and parallax, 4K", 0, HAZE_WAVE, .parallax = true, .large = true},
    {"wave and parallax, 4K, two threads", 0, HAZE_WAVE, .parallax = true, .large = true,
     .threads = 2},
    {"wave and parallax, SSE2", 0, HAZE_WAVE, .parallax = true, .cpu = "sse2"},
    {"wave and parallax, C reference", 0, HAZE_WAVE, .parallax = true, .cpu = "scalar"},
    {"wave and parallax, llvmpipe", 0, HAZE_WAVE, .parallax = true, .painter = LLVMPIPE},
    {"melt of stills, cairo", 0, .changes = true, .painter = CAIRO},
    {"doom of stills, cairo", 0, .changes = true, .type = TRANSITION_DOOM, .painter = CAIRO},
};

/* Targets for one case's median against another's. */
static const struct comparison {
    const char *slower, *faster;
    double least, most;
} comparisons[] = {
    {"wave and parallax, llvmpipe", "wave and parallax", 0, INFINITY},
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

static double medians[G_N_ELEMENTS(scenarios)];

struct bench {
    const struct scenario *scenario;
    struct renderer *renderer;
    struct picture pictures[2];
    struct sprite title, ticker;
    struct scene_overlay overlays[2];
    struct transition_plan *plan;
    struct scene_layer layers[2];
    struct scene scene;
    struct image buffers[2], still;
    const struct artwork *artwork;
};

static const struct artwork *artwork_of(int width, int height) {
    static struct artwork made[16];
    struct artwork *artwork = made;
    while (artwork->colour.pixels && artwork->colour.width != width)
        artwork++;
    if (!artwork->colour.pixels)
        *artwork = artwork_create(width, height, 3);
    return artwork;
}

static void prepare(struct bench *bench) {
    const struct scenario *scenario = bench->scenario;
    int width = scenario->large ? 3840 : 1920, height = width * 9 / 16;
    struct view view = view_for_panel(width, height, scenario->rotation,
                                      scenario->wall ? &(struct wall){2, 2, 2, 2, 0} : NULL);
    struct view screen = view;
    if (scenario->zone)
        view.width = view.tile.width = screen.width / 3;
    struct effects effects = effects_with(scenario->preset, scenario->parallax ? 0.015 : 0);
    effects.zoom = (struct zoom){scenario->zoom, 1, 1.1, 0.7, 0.4};
    effects.grain = scenario->grain ? 0.05 : 0;
    /* At the strength that `maps: auto` has, which is twice that of a painted map. */
    if (scenario->layers)
        effects.parallax = (struct parallax){.strength = 0.03, .focus = 0.8, .layers = true};
    double scale = scenario->zoom ? 1.1 : parallax_oversample(&effects.parallax, false);
    bench->artwork = artwork_of((int)(view.width * scale), (int)(view.height * scale));
    for (int i = 0; i < 2; i++) {
        bench->pictures[i] = picture_from(bench->artwork, &view, &effects);
        bench->buffers[i] = image_create(width, height, 4, 0);
    }
    bench->still = image_create(width, height, 4, 0);
    if (scenario->third)
        bench->pictures[0].hazy = (struct rect){0, 720, 1920, 360};
    bench->title = sprite_create(&view, (struct rect){380, 250, 1160, 220},
                                 sample_margin_of_sprite(&effects.haze, 0.3, &view));
    bench->ticker = sprite_create(&view, (struct rect){0, view.height - 105, 3000, 62}, 4);
    bench->ticker.box = view_turn(&view, (struct rect){0, view.height - 115, view.width, 82});
    bench->ticker.period = 3120;
    bench->ticker.band = 0xaa000000;
    bench->overlays[0] =
        (struct scene_overlay){.sprite = &bench->title, .opacity = 1, .behind = true, .haze = 0.3};
    bench->overlays[1] =
        (struct scene_overlay){.sprite = &bench->ticker, .opacity = 1, .scroll = 110};
    struct transition transition = transition_of(scenario->type);
    bench->plan =
        scenario->changes ? transition_plan_create(&transition, &view, 1, USEC_NEVER) : NULL;
    struct scene_slide slide = {.picture = bench->pictures,
                                .effects = effects,
                                .zoom_length = 10 * USEC_PER_SEC,
                                .overlays = bench->overlays,
                                .overlay_count = scenario->title};
    bench->layers[0] =
        (struct scene_layer){.view = view, .slide = slide, .transition = bench->plan, .old = slide};
    bench->layers[0].old.picture++;
    if (scenario->zone) {
        bench->layers[1] = bench->layers[0];
        bench->layers[1].x = screen.width - view.width;
        bench->layers[0] = (struct scene_layer){.view = screen};
    }
    bench->scene = scene_of(bench->layers, 0);
    bench->scene.layer_count += scenario->zone;
    bench->scene.overlays = bench->overlays + 1;
    bench->scene.overlay_count = scenario->ticker;
}

static void finish(struct bench *bench) {
    for (int i = 0; i < 2; i++) {
        picture_finish(&bench->pictures[i]);
        image_finish(&bench->buffers[i]);
    }
    image_finish(&bench->still);
    sprite_finish(&bench->title);
    sprite_finish(&bench->ticker);
    transition_plan_destroy(bench->plan);
    renderer_destroy(bench->renderer);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double percentile(double *values, int count, double share) {
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return values[(int)((count - 1) * share + 0.5)];
}

static double time_frame(struct bench *bench, struct compositor *compositor, int index) {
    struct scene *scene = &bench->scene;
    struct frame frame = frame_of(&bench->buffers[index % 2], index < 2 ? 0 : 2);
    /* A transition runs at 60 Hz. Anything else is sampled across the whole path of the drift. */
    scene->time = bench->plan ? index * USEC_PER_SEC / 60 : index * 161803;
    scene->pointer_x = 0.5 + (0.5 * sin(index * 0.105));
    scene->pointer_y = 0.5 + (0.3 * sin(index * 0.21));
    usec start = clock_monotonic();
    if (bench->scenario->painter == LLVMPIPE)
        shader_draw(scene);
    else if (bench->scenario->painter == CAIRO)
        cairo_melt(scene, &bench->buffers[index % 2]);
    else
        compositor_draw(compositor, scene, &frame);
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
    if (bench->scenario->painter == LLVMPIPE)
        shader_read(&bench->buffers[index % 2]);
    struct image ours = draw_once(bench->renderer, &bench->scene);
    double psnr = psnr_between(&ours, &bench->buffers[index % 2]);
    image_finish(&ours);
    printf(isinf(psnr) ? "  the same pixels" : "  agrees to %.1f dB", psnr);
    return bench->scenario->painter == LLVMPIPE ? psnr >= 45 : isinf(psnr);
}

/* The worst frame is the slowest by its median over the rounds, which leaves out the scheduler. */
static bool run(struct bench *bench) {
    static double all[ROUNDS * MAX_FRAMES], by_frame[MAX_FRAMES][ROUNDS], copies[ROUNDS * COPIES];
    const struct scenario *scenario = bench->scenario;
    int frames =
        bench->plan ? (int)(transition_plan_length(bench->plan) * 60 / USEC_PER_SEC) : FRAMES;
    int rounds = scenario->painter == COMPOSITOR && !scenario->cpu ? ROUNDS : 3;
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
    bool sound = scenario->painter == COMPOSITOR || draws_the_same(bench, frames / 2);
    puts("");
    return sound;
}

static double median_of(const char *name) {
    size_t index = 0;
    while (!g_str_equal(scenarios[index].name, name))
        index++;
    return medians[index];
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
    for (const struct scenario *scenario = scenarios;
         scenario < scenarios + G_N_ELEMENTS(scenarios); scenario++) {
        if (argc > 1 && !strstr(scenario->name, argv[1]))
            continue;
        struct bench bench = {
            scenario, .renderer = renderer_create(MAX(1, scenario->threads), scenario->cpu)};
        if (!bench.renderer)
            continue;
        prepare(&bench);
        if (scenario->painter == LLVMPIPE && !shader_start(bench.artwork))
            printf("%-38s is not available\n", scenario->name);
        else
            sound = run(&bench) && sound;
        finish(&bench);
    }
    puts("");
    for (size_t i = 0; i < G_N_ELEMENTS(comparisons); i++)
        print_comparison(&comparisons[i]);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
