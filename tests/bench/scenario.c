#include "bench/scenario.h"

#ifdef FIRST_RELEASE
#include "render/reach.h"
#define sample_margin_of_sprite reach_of_sprite
/* It had neither, and is never asked for the scenarios that do. */
#define HAZE_STEAM HAZE_NONE
#define TRANSITION_DRIP TRANSITION_MELT
#else
#include "render/sample_margin.h"
#endif

#include <glib.h>
#include <math.h>

enum { FRAMES = 60 };

const struct scenario scenarios[] = {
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
    {"live slide, title, ticker", 0, HAZE_HEAT, .parallax = true, .title = true, .ticker = true},
    {"melt of live slides alone", 0, HAZE_HEAT, .parallax = true, .changes = true},
    {"doom of live slides alone", 0, HAZE_HEAT, .parallax = true, .changes = true,
     .type = TRANSITION_DOOM},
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
    {"wave and parallax, llvmpipe", 0, HAZE_WAVE, .parallax = true, .drawer = LLVMPIPE},
    {"layered parallax, ray marching", 0, .parallax = true, .layers = true, .drawer = LLVMPIPE},
    {"melt of stills, cairo", 0, .changes = true, .drawer = CAIRO},
    {"doom of stills, cairo", 0, .changes = true, .type = TRANSITION_DOOM, .drawer = CAIRO},
    {0},
};

const struct scenario *scenario_named(const char *name) {
    const struct scenario *scenario = scenarios;
    while (scenario->name && !g_str_equal(scenario->name, name))
        scenario++;
    return scenario->name ? scenario : NULL;
}

const struct artwork *generated_artwork(int width, int height) {
    static struct artwork made[16];
    struct artwork *artwork = made;
    while (artwork->colour.pixels && artwork->colour.width != width)
        artwork++;
    if (!artwork->colour.pixels)
        *artwork = artwork_create(width, height, 3);
    return artwork;
}

#ifdef FIRST_RELEASE
static double add_later_effects(const struct scenario *scenario, struct effects *effects) {
    return 1;
}

static void lay_out(struct bench *bench, const struct view *screen, const struct view *view,
                    const struct scene_slide *slide) {
    bench->scene = (struct scene){*view, 0, 0, 0, *slide, bench->plan, *slide, NULL, 0};
    bench->scene.old.picture++;
}
#else
/* Returns how much larger than the view they need the picture. */
static double add_later_effects(const struct scenario *scenario, struct effects *effects) {
    effects->grain = scenario->grain ? 0.05 : 0;
    /* At the strength that `maps: auto` has, which is twice that of a painted map. */
    if (scenario->layers)
        effects->parallax = (struct parallax){.strength = 0.03, .focus = 0.8, .layers = true};
    return parallax_oversample(&effects->parallax, false);
}

static void lay_out(struct bench *bench, const struct view *screen, const struct view *view,
                    const struct scene_slide *slide) {
    bench->layers[0] = (struct scene_layer){
        .view = *view, .slide = *slide, .transition = bench->plan, .old = *slide};
    bench->layers[0].old.picture++;
    if (bench->scenario->zone) {
        bench->layers[1] = bench->layers[0];
        bench->layers[1].x = screen->width - view->width;
        bench->layers[0] = (struct scene_layer){.view = *screen};
    }
    bench->scene = scene_of(bench->layers, 0);
    bench->scene.layer_count += bench->scenario->zone;
}
#endif

static void make_overlays(struct bench *bench, const struct view *view, const struct haze *haze) {
    bench->title = sprite_create(view, (struct rect){380, 250, 1160, 220},
                                 sample_margin_of_sprite(haze, 0.3, view));
    bench->ticker = sprite_create(view, (struct rect){0, view->height - 105, 3000, 62}, 4);
    bench->ticker.box = view_turn(view, (struct rect){0, view->height - 115, view->width, 82});
    bench->ticker.period = 3120;
    bench->ticker.band = 0xaa000000;
    bench->overlays[0] =
        (struct scene_overlay){.sprite = &bench->title, .opacity = 1, .behind = true, .haze = 0.3};
    bench->overlays[1] =
        (struct scene_overlay){.sprite = &bench->ticker, .opacity = 1, .scroll = 110};
}

void bench_prepare(struct bench *bench, artwork_source *source) {
    const struct scenario *scenario = bench->scenario;
    int width = scenario->large ? 3840 : 1920, height = width * 9 / 16;
    struct view view = view_for_panel(width, height, scenario->rotation,
                                      scenario->wall ? &(struct wall){2, 2, 2, 2, 0} : NULL);
    struct view screen = view;
    if (scenario->zone)
        view.width = view.tile.width = screen.width / 3;
    struct effects effects = effects_with(scenario->preset, scenario->parallax ? 0.015 : 0);
    effects.zoom = (struct zoom){scenario->zoom, 1, 1.1, 0.7, 0.4};
    double oversample = add_later_effects(scenario, &effects);
    double scale = scenario->zoom ? 1.1 : oversample;
    bench->artwork = source((int)(view.width * scale), (int)(view.height * scale));
    for (int i = 0; i < 2; i++) {
        if (i == 0 || scenario->changes)
            bench->pictures[i] = picture_from(bench->artwork, &view, &effects);
        bench->buffers[i] = image_create(width, height, 4, 0);
    }
    bench->still = image_create(width, height, 4, 0);
    if (scenario->third)
        bench->pictures[0].hazy = (struct rect){0, 720, 1920, 360};
    if (scenario->title || scenario->ticker)
        make_overlays(bench, &view, &effects.haze);
    struct transition transition = transition_of(scenario->type);
    bench->plan =
        scenario->changes ? transition_plan_create(&transition, &view, 1, USEC_NEVER) : NULL;
    lay_out(bench, &screen, &view,
            &(struct scene_slide){.picture = bench->pictures,
                                  .effects = effects,
                                  .zoom_length = 10 * USEC_PER_SEC,
                                  .overlays = bench->overlays,
                                  .overlay_count = scenario->title});
    bench->scene.overlays = bench->overlays + 1;
    bench->scene.overlay_count = scenario->ticker;
}

void bench_finish(struct bench *bench) {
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

int bench_frame_count(const struct bench *bench) {
    return bench->plan ? (int)(transition_plan_length(bench->plan) * 60 / USEC_PER_SEC) : FRAMES;
}

struct frame bench_seek(struct bench *bench, int index) {
    struct scene *scene = &bench->scene;
    /* A transition runs at 60 Hz. Anything else is sampled across the whole path of the drift. */
    scene->time = bench->plan ? index * USEC_PER_SEC / 60 : index * 161803;
    scene->pointer_x = 0.5 + (0.5 * sin(index * 0.105));
    scene->pointer_y = 0.5 + (0.3 * sin(index * 0.21));
    return frame_of(&bench->buffers[index % 2], index < 2 ? 0 : 2);
}
